import { once } from "node:events";
import { createServer, request } from "node:http";
import { REGION } from "./template.ts";

export const DUMMY_SECRET = "not-a-real-secret";

/** All that an AWS client needs to speak only to a loopback endpoint. The key's id tells the rehearsal who is calling. */
export function awsEnvironment(endpoint, caller) {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: REGION,
    AWS_ACCESS_KEY_ID: caller,
    AWS_SECRET_ACCESS_KEY: DUMMY_SECRET,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  };
}

const readAll = async (stream) => Buffer.concat(await stream.toArray());

function cutShort(response, { status, headers, body }) {
  response.writeHead(status, headers).write(Buffer.from(body).subarray(0, body.length / 2), () => response.destroy());
}

/** `handle({ method, url, headers, body })` gives `{ status, headers, body, isCutShort }`, or nothing to cut the connection. */
export async function serve(handle, onFault = console.error, port = 0) {
  const server = createServer({ keepAliveTimeout: 120_000 }, async (incoming, response) => {
    const body = await readAll(incoming).catch(() => undefined);
    try {
      const { method, url, headers } = incoming;
      const answer = body && (await handle({ method, url, headers, body }));
      if (answer?.isCutShort) cutShort(response, answer);
      else if (answer) response.writeHead(answer.status, answer.headers).end(answer.body);
      else response.destroy();
    } catch (error) {
      onFault(error);
      response.writeHead(500).end();
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

export async function forward(port, { method, url, headers, body }, signal) {
  const { expect: _, "transfer-encoding": __, ...kept } = headers;
  const outgoing = request({ host: "127.0.0.1", port, method, path: url, headers: kept, signal });
  const [answer] = await once(outgoing.on("error", () => {}).end(body), "response");
  const { connection: _c, "keep-alive": _k, ...answered } = answer.headers;
  return { status: answer.statusCode, headers: answered, body: await readAll(answer) };
}

export function jsonAnswer(value, status = 200, headers = {}) {
  return { status, headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(value) };
}

/** An error as the JSON protocols of AWS spell it. */
export function refusal(name, message, status = 400) {
  return jsonAnswer({ __type: name, message }, status, { "x-amzn-errortype": name });
}
