// Two one-shot calls: NMS, and a Logspace whose reply is above gRPC's usual 4 MiB.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	pb "example/gen/mlupool/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./oneshot HOST:PORT")
	}
	large := grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(65 << 20))
	connection, err := grpc.Dial(os.Args[1], grpc.WithInsecure(), large)
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()
	ops := pb.NewMluOpServiceClient(connection)

	kept, err := ops.Nms(context.Background(), &pb.NmsRequest{
		Boxes:      &pb.Tensor{Dims: []int64{3, 4}, Values: []float64{0, 0, 10, 10, 1, 1, 10, 10, 20, 20, 30, 30}},
		Confidence: &pb.Tensor{Values: []float64{0.8, 0.9, 0.7}},
	})
	if err != nil || kept.Status != pb.Status_MLUOP_STATUS_SUCCESS {
		log.Fatal(err, kept.GetReason())
	}
	fmt.Println("kept", kept.Output.Values)

	powers, err := ops.Logspace(context.Background(), &pb.LogspaceRequest{
		Start: proto.Float32(0), End: proto.Float32(3), Steps: proto.Int64(600_000),
	})
	if err != nil || powers.Status != pb.Status_MLUOP_STATUS_SUCCESS {
		log.Fatal(err, powers.GetReason())
	}
	values := powers.Res.Values
	fmt.Println(len(values), "powers up to", values[len(values)-1])
}
