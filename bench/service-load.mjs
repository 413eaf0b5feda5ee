// Sends signed GitHub webhooks at a fixed rate, from a process of its own, and prints the latencies as JSON.
// A latency counts from when the request was due, so a server that stalls cannot slow the senders down unseen.
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [supportFile, url, ...numbers] = process.argv.slice(2);
const [rate, seconds, pulls] = numbers.map(Number);
const { pushed } = await import(pathToFileURL(supportFile));
// About the size of a real payload.
const description = "Lorem ipsum. ".repeat(1500);
const { hostname, port, host } = new URL(url);
const deliveries = Array.from({ length: pulls }, (_, n) => {
  const { headers, body } = pushed({ forge: "github", repository: "acme/busy", number: n + 1 }, null, { description });
  const { "x-github-delivery": __, ...fields } = { ...headers, host, "content-length": Buffer.byteLength(body) };
  const lines = Object.entries(fields).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`${lines.join("")}\r\n${body}`);
});

// Node's HTTP client would take as much CPU as the service does, on the same cores.
const idle = [];
const send = (index, due) =>
  new Promise((resolve) => {
    const socket = idle.pop() ?? connect({ host: hostname, port, noDelay: true }).setEncoding("latin1");
    let answer = "";
    const done = (status) => resolve([status, performance.now() - due]);
    socket.removeAllListeners("data").removeAllListeners("error");
    socket
      .on("error", () => done(0))
      .on("data", (text) => {
        answer += text;
        if (!answer.endsWith("}")) return;
        idle.push(socket);
        done(Number(answer.slice(9, 12)));
      });
    socket.cork();
    socket.write(`POST /webhook HTTP/1.1\r\nx-github-delivery: delivery-${index}\r\n`);
    socket.write(deliveries[index % pulls]);
    socket.uncork();
  });

const start = performance.now();
const sent = [];
while (sent.length < rate * seconds) {
  const due = start + (sent.length * 1000) / rate;
  if (due > performance.now()) await sleep(1);
  else sent.push(send(sent.length, due));
}
console.log(JSON.stringify(await Promise.all(sent)));
for (const socket of idle) socket.destroy();
