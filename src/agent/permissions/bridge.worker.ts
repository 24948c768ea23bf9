// Holds the sandbox's private network open, and joins a port on its loopback to the proxy's socket outside.
import { type AddressInfo, connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [socket = ""] = process.argv.slice(2);
const server = createServer({ allowHalfOpen: true }, (client) => {
  pipeline(client, connect({ path: socket, allowHalfOpen: true }), client, () => client.destroy());
});
server.listen(0, "127.0.0.1", () => console.log(`${process.pid} ${(server.address() as AddressInfo).port}`));
