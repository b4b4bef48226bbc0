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

const apps = {
  slack,
  voice: () => voice({}),
  "voice-trust-proxy": () => voice({ trustProxy: true }),
  "voice-https": () => voice({ options: { protocol: "https" } }),
  "voice-url": () => voice({ options: { url: publicURL } }),
};

const server = await apps[name]();
console.log(server.address().port);
