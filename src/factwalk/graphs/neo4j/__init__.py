"""A Neo4j database as a `Graph`. It only reads, and plans run in the database."""

from factwalk.graphs.neo4j.graph import Neo4jGraph

__all__ = ["Neo4jGraph"]
