import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { Refusal } from "./fake-world.ts";

const spec = JSON.parse(
  readFileSync(createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json")),
);
const ajv = addFormats(new Ajv({ strict: false, logger: false }));
const validators = new Map();

const resolve = (node) =>
  node?.$ref
    ? node.$ref
        .split("/")
        .slice(1)
        .reduce((parent, key) => parent[key], spec)
    : node;

/** GitHub ignores a property that it does not know. The fake refuses it, so that a misspelt one is noticed. */
function closed(node) {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map(closed);
  const schema = Object.fromEntries(Object.entries(resolve(node)).map(([key, value]) => [key, closed(value)]));
  return schema.type === "object" && schema.properties ? { ...schema, additionalProperties: false } : schema;
}

/** Checks a request against GitHub's OpenAPI description of `route`, such as `GET /user`. */
export function checkRequest(route, query, body) {
  const [method, path] = route.split(" ");
  const operation = spec.paths[path]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub has no ${route}`);
  const invalid = (why) => new Refusal(422, { message: `Invalid request.\n\n${why}` });
  for (const [name, value] of query) {
    const parameter = operation.parameters?.map(resolve).find((each) => each.in === "query" && each.name === name);
    if (!parameter || parameter.schema.enum?.includes(value) === false)
      throw invalid(`${name}=${value} is not permitted.`);
  }
  const schema = operation.requestBody?.content["application/json"].schema;
  if (!schema) return;
  if (!validators.has(route)) validators.set(route, ajv.compile(closed(schema)));
  const validate = validators.get(route);
  if (!validate(body ?? {})) throw invalid(ajv.errorsText(validate.errors));
}
