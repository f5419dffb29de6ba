// Repeats one unary call on one connection, and prints how many calls it made and in how many seconds.
// The request is encoded beforehand and the replies are not parsed, so it needs no generated code.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
)

const (
	maxReplyBytes = 65 << 20
	warmUpCalls   = 6
	patience      = 2 * time.Minute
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

func main() {
	address := flag.String("address", "", "the server's HOST:PORT")
	method := flag.String("method", "", "the method's full name")
	requestFile := flag.String("request", "", "the file that holds the encoded request")
	replyFile := flag.String("reply", "", "the file to write the last reply to")
	callers := flag.Int("callers", 1, "how many calls to keep under way")
	duration := flag.Duration("duration", time.Second, "how long to start new calls for")
	flag.Parse()
	time.AfterFunc(*duration+patience, func() { log.Fatal("the server does not answer") })

	request, err := os.ReadFile(*requestFile)
	check(err)
	options := grpc.WithDefaultCallOptions(grpc.ForceCodec(rawCodec{}), grpc.MaxCallRecvMsgSize(maxReplyBytes))
	connection, err := grpc.Dial(*address, grpc.WithInsecure(), options)
	check(err)
	defer connection.Close()
	call := func() (reply []byte) {
		check(connection.Invoke(context.Background(), *method, request, &reply))
		return reply
	}

	// The warm-up connects, and lets the heap and the flow-control window grow.
	size := len(call())
	for start, done := time.Now(), 1; done < warmUpCalls || time.Since(start) < *duration/3; done++ {
		call()
	}
	fmt.Println("warm")

	var calls atomic.Int64
	var running sync.WaitGroup
	lastReplies := make([][]byte, *callers)
	start := time.Now()
	for caller := range lastReplies {
		running.Add(1)
		go func(last *[]byte) {
			defer running.Done()
			for *last == nil || time.Since(start) < *duration {
				if *last = call(); len(*last) != size {
					log.Fatalf("a reply has %d bytes, and the first had %d", len(*last), size)
				}
				calls.Add(1)
			}
		}(&lastReplies[caller])
	}
	running.Wait()
	fmt.Println(calls.Load(), time.Since(start).Seconds())
	check(os.WriteFile(*replyFile, lastReplies[0], 0o600))
}
