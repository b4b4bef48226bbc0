// Reads a list of Stripe events on standard input, type-checks them all as one
// TypeScript program, and prints for each what the compiler objects to.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import Stripe from "stripe";
import ts from "typescript";

const events = JSON.parse(readFileSync(0, "utf8"));
// A decimal is a string in JSON, and the library's types describe it after parsing.
const literal = (event) => JSON.stringify(event).replace(/(_decimal":)("[\d.]+")/g, "$1decimal($2)");
const source = [
  `import type Stripe from "stripe"; declare function decimal(text: string): NonNullable<Stripe.Price["unit_amount_decimal"]>;`,
  ...events.map((event, i) => `const e${i}: Extract<Stripe.Event, { type: ${JSON.stringify(event.type)} }> = ${literal(event)};`),
].join("\n");

// The file exists only in memory. Its path lets the import find node_modules.
const path = fileURLToPath(new URL("samples.ts", import.meta.url));
const options = { strict: true, noEmit: true, skipLibCheck: true, types: [], lib: ["lib.es2022.d.ts"], module: ts.ModuleKind.NodeNext };
const host = ts.createCompilerHost(options);
const readFile = host.readFile;
host.readFile = (name) => (name === path ? source : readFile(name));
const program = ts.createProgram([path], options, host);

const problems = events.map((event) => (event.api_version === Stripe.API_VERSION ? [] : [`the library's API version is ${Stripe.API_VERSION}`]));
for (const diagnostic of ts.getPreEmitDiagnostics(program, program.getSourceFile(path))) {
  const message = ts.flattenDiagnosticMessageText(diagnostic.messageText, "\n");
  const line = diagnostic.file?.getLineAndCharacterOfPosition(diagnostic.start).line;
  if (!line) throw new Error(message);
  problems[line - 1].push(message);
}
console.log(JSON.stringify(problems));
