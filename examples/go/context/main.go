// Drives a context: allocates, copies, launches Sqrt, syncs and reads back.
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"os"

	pb "example/gen/mlupool/v1"
	"google.golang.org/grpc"
)

// The client picks its device addresses and tickets.
const (
	x, y, size             = 1 << 56, 1<<56 + 64, 12
	syncTicket, readTicket = 1, 2
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// ask sends a batch, and waits for the result of its last command.
func ask(stream pb.PoolService_AttachClient, batch ...*pb.Command) *pb.Result {
	check(stream.Send(&pb.AttachRequest{Device: 0, Commands: batch}))
	for {
		response, err := stream.Recv()
		check(err)
		if response.Lost != nil {
			log.Fatal(response.Lost.Reason)
		}
		for _, result := range response.Results {
			if result.Error != nil {
				log.Fatal(result.Error.Reason)
			}
			if result.Ticket == batch[len(batch)-1].Ticket {
				return result
			}
		}
	}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./context HOST:PORT")
	}
	connection, err := grpc.Dial(os.Args[1], grpc.WithInsecure())
	check(err)
	defer connection.Close() // Ends the context, which frees its memory.
	stream, err := pb.NewPoolServiceClient(connection).Attach(context.Background())
	check(err)
	check(stream.Send(&pb.AttachRequest{Open: &pb.Open{ProtocolVersion: 1}}))
	first, err := stream.Recv()
	check(err)

	var squares bytes.Buffer
	check(binary.Write(&squares, binary.LittleEndian, []float32{1, 4, 9}))
	desc := &pb.TensorDescriptor{Dtype: pb.DataType_MLUOP_DTYPE_FLOAT, Dims: []int64{3}}
	write := &pb.Write{Region: &pb.Region{Address: x, Size: size}, Data: squares.Bytes()}
	sqrt := &pb.Sqrt{XDesc: desc, X: x, YDesc: desc, Y: y}
	ask(stream,
		&pb.Command{Action: &pb.Command_Allocate{Allocate: &pb.Allocate{Address: x, Size: size}}},
		&pb.Command{Action: &pb.Command_Allocate{Allocate: &pb.Allocate{Address: y, Size: size}}},
		&pb.Command{Action: &pb.Command_Write{Write: write}},
		&pb.Command{Action: &pb.Command_Launch{Launch: &pb.Launch{Operator: &pb.Launch_Sqrt{Sqrt: sqrt}}}},
		&pb.Command{Ticket: syncTicket, Action: &pb.Command_Mark{Mark: &pb.Nothing{}}},
	)

	read := &pb.Read{Region: &pb.Region{Address: y, Size: size}}
	result := ask(stream, &pb.Command{Ticket: readTicket, Action: &pb.Command_Read{Read: read}})
	roots := make([]float32, 3)
	check(binary.Read(bytes.NewReader(result.Data[0]), binary.LittleEndian, roots))
	fmt.Println(first.Welcome.Devices[0].Model, "gave", roots)
}
