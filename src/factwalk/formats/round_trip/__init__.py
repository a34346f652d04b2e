"""factwalk's own GraphML and neo4j-admin CSV: written for other tools, and read back without loss."""
