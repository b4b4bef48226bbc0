// An Express app with a planted bug in each route. It prints its port, listens on loopback
// and calls nobody. Usage: node buggy.js SECRET OTHER_SECRET
import express from "express";
import Stripe from "stripe";
import twilio from "twilio";

const [secret, otherSecret] = process.argv.slice(2);
const raw = express.raw({ type: "*/*" });
const form = express.urlencoded({ extended: false });
const ok = (req, res) => res.sendStatus(200);

const stripe = (key, payload = (req) => req.body) => (req, res, next) => {
  try {
    req.event = Stripe.webhooks.constructEvent(payload(req), req.get("stripe-signature"), key);
  } catch (err) {
    return res.status(400).send(`Webhook Error: ${err.message}`);
  }
  next();
};

const app = express();
app.set("strict routing", true);
app.post("/stringified", express.json(), stripe(secret, (req) => JSON.stringify(req.body)), ok);
app.post("/parsed", express.json(), stripe(secret), ok);
app.post("/other-secret", raw, stripe(otherSecret), ok);
app.post("/unknown-secret", raw, stripe("whsec_configured_nowhere"), ok);
app.post("/slash/", raw, stripe(secret), ok);
app.post("/exception", raw, stripe(secret), (req, res) => res.json(req.event.data.plan.id));
app.post("/limit", express.raw({ type: "*/*", limit: 90 }), stripe(secret), ok);
app.post("/twilio/no-proxy", form, twilio.webhook(secret), ok);
app.post("/twilio/slash", form, twilio.webhook(secret, { url: "https://hooks.example.com/twilio/slash/" }), ok);
app.post("/twilio/other-secret", form, twilio.webhook(otherSecret, { protocol: "https" }), ok);

const server = app.listen({ host: "127.0.0.1", port: 0 }, () => console.log(server.address().port));
