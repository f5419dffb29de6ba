// Stores a feature map once, and then runs NMS, a gather, RoiAlign and a mean on it, in one round trip a frame.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	array "example/gen/mlupool/array/v1"
	program "example/gen/mlupool/program/v1"
	pb "example/gen/mlupool/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./detection HOST:PORT")
	}
	pool := program.NewProgramServiceClient(must(grpc.Dial(os.Args[1], grpc.WithInsecure())))
	// A proxy finds the tensor's server by this name.
	store := metadata.AppendToOutgoingContext(context.Background(), "mlupool-store", "camera-1")
	upload := &pb.Tensor{Dims: []int64{1, 32, 32, 2}}
	for index := 0; index < 32*32*2; index++ {
		upload.Values = append(upload.Values, float64(index%251))
	}
	features := must(pool.Store(store, &program.StoreRequest{Tensor: upload, TtlSeconds: 600})).Tensor
	defer pool.Release(store, &program.ReleaseRequest{Stored: []string{features.Stored}})

	boxes := &pb.Tensor{Dims: []int64{3, 4}, Values: []float64{0, 0, 10, 10, 1, 1, 10, 10, 20, 20, 30, 30}}
	regions := &pb.Tensor{Dims: []int64{3, 5}, Values: []float64{0, 0, 0, 10, 10, 0, 1, 1, 10, 10, 0, 20, 20, 30, 30}}
	for _, scores := range [][]float64{{0.8, 0.9, 0.7}, {0.6, 0.5, 0.7}} {
		response := must(pool.Run(store, &program.RunRequest{Outputs: []string{"keep", "means"}, Steps: []*program.Step{
			{Name: "keep", Operator: &program.Step_Nms{Nms: &pb.NmsRequest{
				Boxes: boxes, Confidence: &pb.Tensor{Values: scores}}}},
			{Name: "rois", Operator: &program.Step_ArrayIndex{ArrayIndex: &array.IndexRequest{
				X: regions, Indices: []*pb.Tensor{{ResultOf: "keep"}}}}},
			{Name: "bins", Operator: &program.Step_RoiAlignForward{RoiAlignForward: &pb.RoiAlignForwardRequest{
				Input: features, Boxes: &pb.Tensor{ResultOf: "rois"}}}},
			{Name: "means", Operator: &program.Step_ArrayReduce{ArrayReduce: &array.ReduceRequest{
				X: &pb.Tensor{ResultOf: "bins"}, Mode: array.Reduction_REDUCTION_MEAN.Enum(), Axes: []int32{1, 2}}}},
		}}))
		if response.Status != pb.Status_MLUOP_STATUS_SUCCESS {
			log.Fatal(response.Reason)
		}
		json.NewEncoder(os.Stdout).Encode(map[string]any{"keep": response.Outputs[0].Values, "means": response.Outputs[1].Values})
	}
}
