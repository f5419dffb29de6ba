#!/bin/sh
# Two one-shot calls: NMS, and a Logspace whose reply is above gRPC's usual 4 MiB.
set -eu
address=${1:?usage: oneshot.sh HOST:PORT}

call() {
  grpcurl -plaintext -max-msg-sz $((65 << 20)) -d "$2" "$address" "mlupool.v1.MluOpService/$1"
}

call Nms '{
  "boxes": {"dims": [3, 4], "values": [0, 0, 10, 10, 1, 1, 10, 10, 20, 20, 30, 30]},
  "confidence": {"values": [0.8, 0.9, 0.7]}
}'

call Logspace '{"start": 0, "end": 3, "steps": 600000}'
