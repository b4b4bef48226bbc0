// Reads [{event, body}] on standard input, and prints for each what GitHub's schema objects to.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import addFormats from "ajv-formats";

const { definitions } = createRequire(import.meta.url)("@octokit/webhooks-schemas");
const ajv = addFormats(new Ajv({ strict: false, allErrors: true, inlineRefs: false, validateSchema: false }));
ajv.addSchema({ definitions }, "github");

const problems = JSON.parse(readFileSync(0, "utf8")).map(({ event, body }) => {
  const name = `${event}$${body.action ?? "event"}`;
  const validate = ajv.getSchema(`github#/definitions/${name}`);
  if (!validate) return [`there is no schema for ${name}`];
  validate(body);
  return (validate.errors ?? []).map((e) => `${e.instancePath} ${e.message} ${JSON.stringify(e.params)}`);
});
console.log(JSON.stringify(problems));
