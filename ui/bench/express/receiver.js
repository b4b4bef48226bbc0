// The usual hand-written receiver: it checks the HMAC and queues in memory.
const { createHmac, timingSafeEqual } = require("node:crypto");
const express = require("express");

const [address, secret] = process.argv.slice(2);
const [host, port] = address.split(":");
const queue = [];

express()
  .post("/hooks/github", express.raw({ type: "*/*" }), (request, response) => {
    const want = Buffer.from("sha256=" + createHmac("sha256", secret).update(request.body).digest("hex"));
    const got = Buffer.from(request.get("x-hub-signature-256") ?? "");
    if (got.length !== want.length || !timingSafeEqual(got, want)) return response.status(401).end();
    queue.push(request.body);
    response.end();
  })
  .listen(port, host);
