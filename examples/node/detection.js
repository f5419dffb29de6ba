// Stores a feature map once, and then runs NMS, a gather, RoiAlign and a mean on it, in one round trip a frame.
import { createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { Reduction } from "./gen/mlupool/array/v1/array_pb.js";
import { ProgramService } from "./gen/mlupool/program/v1/program_pb.js";

if (process.argv.length !== 3) throw new Error("usage: node detection.js HOST:PORT");
const pool = createClient(ProgramService, createGrpcTransport({ baseUrl: `http://${process.argv[2]}` }));
const store = { headers: { "mlupool-store": "camera-1" } }; // A proxy finds the tensor's server by this name.

const pixels = Float32Array.from({ length: 32 * 32 * 2 }, (_, index) => index % 251);
const upload = { dims: [1n, 32n, 32n, 2n], data: new Uint8Array(pixels.buffer) };
const { tensor: features } = await pool.store({ tensor: upload, ttlSeconds: 600 }, store);

const boxes = [[0, 0, 10, 10], [1, 1, 10, 10], [20, 20, 30, 30]];
const regions = boxes.map((box) => [0, ...box]); // Each starts with the number of its image.
const matrix = (rows) => ({ dims: [rows.length, rows[0].length].map(BigInt), values: rows.flat() });
const step = (name, operator, value) => ({ name, operator: { case: operator, value } });

for (const scores of [[0.8, 0.9, 0.7], [0.6, 0.5, 0.7]]) {
  const steps = [
    step("keep", "nms", { boxes: matrix(boxes), confidence: { values: scores } }),
    step("rois", "arrayIndex", { x: matrix(regions), indices: [{ resultOf: "keep" }] }),
    step("bins", "roiAlignForward", { input: features, boxes: { resultOf: "rois" } }),
    step("means", "arrayReduce", { x: { resultOf: "bins" }, mode: Reduction.MEAN, axes: [1, 2] }),
  ];
  const response = await pool.run({ steps, outputs: ["keep", "means"] }, { ...store, timeoutMs: 60_000 });
  if (response.status) throw new Error(`${response.failedStep}: ${response.reason}`);
  const [keep, means] = response.outputs;
  console.log(JSON.stringify({ keep: keep.values, means: means.values }));
}
await pool.release({ stored: [features.stored] }, store);
