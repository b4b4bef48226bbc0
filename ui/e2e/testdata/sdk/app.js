// Runs a handler built on a provider's own library, and prints its port. It listens on
// loopback and calls nobody. Usage: node app.js NAME SECRET [PUBLIC_URL]
const [name, secret, publicURL] = process.argv.slice(2);
const address = { host: "127.0.0.1", port: 0 };

async function slack() {
  const { App } = await import("@slack/bolt");
  // With a token in place of authorize, Bolt would ask Slack about it.
  const app = new App({ signingSecret: secret, authorize: async () => ({ botToken: "xoxb-test", botId: "B1" }) });
  app.command("/deploy", async ({ command, ack }) => {
    await ack({ response_type: "in_channel", text: `Deploying ${command.text}` });
  });
  return app.start(address);
}

async function voice({ trustProxy = false, options = {} }) {
  const { default: express } = await import("express");
  const { default: twilio } = await import("twilio");
  const app = express();
  app.set("trust proxy", trustProxy);
  app.post("/voice", express.urlencoded({ extended: false }), twilio.webhook(secret, options), (req, res) => {
    const twiml = new twilio.twiml.VoiceResponse();
    twiml.say(`Hello, ${req.body.From}`);
    res.type("text/xml").send(twiml.toString());
  });
  return new Promise((resolve) => {
    const server = app.listen(address, () => resolve(server));
  });
}

// billing verifies each event, skips those that it has seen, and keeps the subscriptions.
// GET /subscriptions lists them.
async function billing() {
  const { default: express } = await import("express");
  const { default: Stripe } = await import("stripe");
  const seen = new Set();
  const subscriptions = {};
  const subscription = (id) => (subscriptions[id] ??= { paid: [] });
  const app = express();
  app.post("/stripe", express.raw({ type: "*/*" }), (req, res) => {
    let event;
    try {
      event = Stripe.webhooks.constructEvent(req.body, req.headers["stripe-signature"], secret);
    } catch (error) {
      return res.status(400).send(error.message);
    }
    if (seen.has(event.id)) return res.send("seen");
    seen.add(event.id);
    const object = event.data.object;
    if (event.type === "checkout.session.completed") {
      subscription(object.subscription).checkout = object.id;
    } else if (event.type.startsWith("customer.subscription.")) {
      Object.assign(subscription(object.id), { status: object.status, customer: object.customer, price: object.items.data[0].price.id });
    } else if (event.type === "invoice.paid") {
      subscription(object.parent.subscription_details.subscription).paid.push(object.id);
    }
    res.send("processed");
  });
  app.get("/subscriptions", (req, res) => res.json(subscriptions));
  return new Promise((resolve) => {
    const server = app.listen(address, () => resolve(server));
  });
}

const apps = {
  billing,
  slack,
  voice: () => voice({}),
  "voice-trust-proxy": () => voice({ trustProxy: true }),
  "voice-https": () => voice({ options: { protocol: "https" } }),
  "voice-url": () => voice({ options: { url: publicURL } }),
};

const server = await apps[name]();
console.log(server.address().port);
