#!/bin/sh
# Stores a feature map once, and then runs NMS, a gather, RoiAlign and a mean on it, in one round trip a frame.
set -eu
address=${1:?usage: detection.sh HOST:PORT}

# The request is on standard input. A proxy finds the tensor's server by the store's name.
call() {
  grpcurl -plaintext -H 'mlupool-store: camera-1' -d @ "$address" "mlupool.program.v1.ProgramService/$1"
}

upload='{tensor: {dims: [1, 32, 32, 2], values: [range(32 * 32 * 2) % 251]}, ttl_seconds: 600}'
stored=$(jq -n "$upload" | call Store)
id=$(echo "$stored" | jq .tensor.stored)

for scores in '0.8, 0.9, 0.7' '0.6, 0.5, 0.7'; do
  response=$(call Run <<END
{
  "steps": [
    {"name": "keep", "nms": {
      "boxes": {"dims": [3, 4], "values": [0, 0, 10, 10, 1, 1, 10, 10, 20, 20, 30, 30]},
      "confidence": {"values": [$scores]}}},
    {"name": "rois", "array_index": {
      "x": {"dims": [3, 5], "values": [0, 0, 0, 10, 10, 0, 1, 1, 10, 10, 0, 20, 20, 30, 30]},
      "indices": [{"result_of": "keep"}]}},
    {"name": "bins", "roi_align_forward": {"input": {"stored": $id}, "boxes": {"result_of": "rois"}}},
    {"name": "means", "array_reduce": {"x": {"result_of": "bins"}, "mode": "REDUCTION_MEAN", "axes": [1, 2]}}
  ],
  "outputs": ["keep", "means"]
}
END
  )
  echo "$response" | jq -c 'if .status then error("\(.failedStep): \(.reason)") else .outputs end
    | {keep: .[0].values, means: .[1].values}'
done
echo "{\"stored\": [$id]}" | call Release >/dev/null
