// Reads [version, statement] pairs as JSON, and writes what Neo4j's analyser has against each.
const { lintCypherQuery, isNotParamError } = require("@neo4j-cypher/language-support");

const statements = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const findings = statements.map(([version, statement]) =>
  lintCypherQuery(statement, { defaultLanguage: `CYPHER ${version}` })
    .diagnostics.filter(isNotParamError)
    .map((finding) => finding.message),
);
console.log(JSON.stringify(findings));
