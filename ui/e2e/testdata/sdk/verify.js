// Reads requests as JSON on standard input, and prints for each whether its
// provider's own library accepts it. It uses no network.
import { readFileSync } from "node:fs";
import { verify } from "@octokit/webhooks-methods";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import twilio from "twilio";

const verifiers = {
  stripe: ({ body, headers, secret }) => Stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret),
  github: ({ body, headers, secret }) => verify(secret, body, headers["x-hub-signature-256"]),
  "standard-webhooks": ({ body, headers, secret }) => new Webhook(secret).verify(body, headers),
  twilio: ({ body, headers, secret, url }) =>
    body.startsWith("{")
      ? twilio.validateRequestWithBody(secret, headers["x-twilio-signature"], url, body)
      : twilio.validateRequest(secret, headers["x-twilio-signature"], url, Object.fromEntries(new URLSearchParams(body))),
};

const verdicts = [];
for (const request of JSON.parse(readFileSync(0, "utf8"))) {
  try {
    verdicts.push(Boolean(await verifiers[request.provider](request)));
  } catch {
    verdicts.push(false);
  }
}
console.log(JSON.stringify(verdicts));
