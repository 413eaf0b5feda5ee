// Sends signed GitHub webhooks at a fixed rate, from a process of its own, and prints the latencies as JSON.
// A latency counts from when the request was due, so a server that stalls cannot slow the senders down unseen.
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [supportFile, url, ...numbers] = process.argv.slice(2);
const [rate, seconds, pulls] = numbers.map(Number);
const { pushed } = await import(pathToFileURL(supportFile));
const agent = new Agent({ keepAlive: true, maxSockets: 200 });
// About the size of a real payload.
const description = "Lorem ipsum. ".repeat(1500);
const deliveries = Array.from({ length: pulls }, (_, n) => {
  const { headers, body } = pushed({ forge: "github", repository: "acme/busy", number: n + 1 }, null, { description });
  return { headers, body: Buffer.from(body) };
});

const send = (index, due) =>
  new Promise((resolve) => {
    const { headers, body } = deliveries[index % pulls];
    const options = { method: "POST", agent, headers: { ...headers, "x-github-delivery": `delivery-${index}` } };
    const done = (status) => resolve([status, performance.now() - due]);
    request(`${url}/webhook`, options, (response) => response.resume().on("end", () => done(response.statusCode)))
      .on("error", () => done(0))
      .end(body);
  });

const start = performance.now();
const sent = [];
while (sent.length < rate * seconds) {
  const due = start + (sent.length * 1000) / rate;
  if (due > performance.now()) await sleep(1);
  else sent.push(send(sent.length, due));
}
console.log(JSON.stringify(await Promise.all(sent)));
agent.destroy();
