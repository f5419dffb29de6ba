// Sends requests on one connection, and prints how many were answered and in how many seconds.
// They are encoded beforehand and the replies are not decoded, so it needs no generated code.
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
)

const (
	maxReplyBytes = 65 << 20
	warmUpCalls   = 6
	patience      = 2 * time.Minute
)

var (
	address     = flag.String("address", "", "the server's HOST:PORT")
	method      = flag.String("method", "", "the method's full name")
	mode        = flag.String("mode", "repeat", "repeat, each or stream: see the functions of those names")
	requestFile = flag.String("requests", "", "the file of encoded requests, each after its length in four bytes, little-endian")
	replyFile   = flag.String("replies", "", "the file to write replies to, in the same way")
	underWay    = flag.Int("under-way", 1, "how many requests to keep under way")
	share       = flag.Int("share", 1, "the most requests in one message of a stream")
	duration    = flag.Duration("duration", time.Second, "how long to send new requests for")
)

// rawCodec passes encoded messages through.
type rawCodec struct{}

func (rawCodec) Name() string                        { return "proto" }
func (rawCodec) Marshal(message any) ([]byte, error) { return message.([]byte), nil }
func (rawCodec) Unmarshal(data []byte, message any) error {
	*message.(*[]byte) = data
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func checkSize(size, first int) {
	if size != first {
		log.Fatalf("a reply has %d bytes, and the first had %d", size, first)
	}
}

// timed runs the measured part, which returns how many requests were answered.
func timed(run func(start time.Time) int) {
	fmt.Println("warm")
	start := time.Now()
	answered := run(start)
	fmt.Println(answered, time.Since(start).Seconds())
}

func call(connection *grpc.ClientConn, request []byte) (reply []byte) {
	check(connection.Invoke(context.Background(), *method, request, &reply))
	return reply
}

// warmUp connects, and lets the heap and the flow-control window grow. It returns the size of a reply.
func warmUp(connection *grpc.ClientConn, request []byte) int {
	size := len(call(connection, request))
	for start, done := time.Now(), 1; done < warmUpCalls || time.Since(start) < *duration/3; done++ {
		call(connection, request)
	}
	return size
}

// repeat makes the first request's unary call again and again. It returns each caller's last reply.
func repeat(connection *grpc.ClientConn, requests [][]byte) [][]byte {
	size, replies := warmUp(connection, requests[0]), make([][]byte, *underWay)
	timed(func(start time.Time) int {
		var calls atomic.Int64
		var running sync.WaitGroup
		for caller := range replies {
			running.Add(1)
			go func(last *[]byte) {
				defer running.Done()
				for *last == nil || time.Since(start) < *duration {
					*last = call(connection, requests[0])
					checkSize(len(*last), size)
					calls.Add(1)
				}
			}(&replies[caller])
		}
		running.Wait()
		return int(calls.Load())
	})
	return replies
}

// each warms up with the first request, and makes one unary call of each other in turn. It returns their replies.
func each(connection *grpc.ClientConn, requests [][]byte) (replies [][]byte) {
	warmUp(connection, requests[0])
	timed(func(time.Time) int {
		for _, request := range requests[1:] {
			replies = append(replies, call(connection, request))
		}
		return len(replies)
	})
	return replies
}

// stream sends the requests in rotation on one call, a new one for each answer. It returns the last messages.
//
// Each field of a message that comes back is one answer. Requests share a message by being joined, which is how
// protobuf encodes a list.
func stream(connection *grpc.ClientConn, requests [][]byte) (last [][]byte) {
	both := &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}
	rpc, err := connection.NewStream(context.Background(), both, *method)
	check(err)
	sent, answered, size := 0, 0, 0
	send := func() {
		for sent-answered < *underWay {
			var held [][]byte
			for ; len(held) < *share && sent-answered < *underWay; sent++ {
				held = append(held, requests[sent%len(requests)])
			}
			check(rpc.SendMsg(bytes.Join(held, nil)))
		}
	}
	receive := func() (message []byte) {
		check(rpc.RecvMsg(&message))
		for rest := message; len(rest) > 0; answered++ {
			_, _, length := protowire.ConsumeField(rest)
			check(protowire.ParseError(length))
			if size == 0 {
				size = length
			}
			checkSize(length, size)
			rest = rest[length:]
		}
		return message
	}
	run := func(start time.Time, span time.Duration) int {
		before := answered
		for send(); time.Since(start) < span; send() {
			receive()
		}
		for last = nil; answered < sent; {
			last = append(last, receive())
		}
		return answered - before
	}
	run(time.Now(), *duration/3)
	timed(func(start time.Time) int { return run(start, *duration) })
	return last
}

func main() {
	flag.Parse()
	time.AfterFunc(*duration+patience, func() { log.Fatal("the server does not answer") })

	data, err := os.ReadFile(*requestFile)
	check(err)
	var requests [][]byte
	for len(data) > 0 {
		end := 4 + binary.LittleEndian.Uint32(data)
		requests, data = append(requests, data[4:end]), data[end:]
	}

	options := grpc.WithDefaultCallOptions(grpc.ForceCodec(rawCodec{}), grpc.MaxCallRecvMsgSize(maxReplyBytes))
	connection, err := grpc.Dial(*address, grpc.WithInsecure(), options)
	check(err)
	defer connection.Close()
	modes := map[string]func(*grpc.ClientConn, [][]byte) [][]byte{"repeat": repeat, "each": each, "stream": stream}
	var replies []byte
	for _, reply := range modes[*mode](connection, requests) {
		replies = append(binary.LittleEndian.AppendUint32(replies, uint32(len(reply))), reply...)
	}
	check(os.WriteFile(*replyFile, replies, 0o600))
}
