package sim

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const maxRequestBytes = 10 << 20

var errConnectionLost = errors.New("connection reset by peer")

// ServeHTTP answers a request to either cloud.
func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := s.exchange(r)
	if err != nil {
		panic(http.ErrAbortHandler) // This is how a handler drops its connection.
	}
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // A client that has left needs no answer.
}

// RoundTrip answers a request to either cloud in process, whatever its host.
func (s *Sim) RoundTrip(r *http.Request) (*http.Response, error) {
	// Give the request the form that a server would see: the SDKs write header keys in their own case.
	seen := r.WithContext(r.Context())
	seen.Host, seen.Header = cmp.Or(r.Host, r.URL.Host), make(http.Header, len(r.Header))
	for key, values := range r.Header {
		seen.Header[http.CanonicalHeaderKey(key)] = values
	}
	if r.Body == nil {
		seen.Body = http.NoBody
	}
	defer seen.Body.Close() //nolint:errcheck // The body has been read or is not wanted.

	reply, err := s.exchange(seen)
	if err != nil {
		return nil, err
	}
	return &http.Response{
		Status: fmt.Sprintf("%d %s", reply.Status, http.StatusText(reply.Status)), StatusCode: reply.Status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: reply.Header, Request: r,
		Body: io.NopCloser(bytes.NewReader(reply.Body)), ContentLength: int64(len(reply.Body)),
	}, nil
}

// exchange plays one call. An error means that the client gets no reply.
func (s *Sim) exchange(hr *http.Request) (world.Reply, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, hr.Body, maxRequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return world.Reply{Status: http.StatusRequestEntityTooLarge, Header: http.Header{}, Body: []byte(err.Error())}, nil
	} else if err != nil {
		return world.Reply{}, fmt.Errorf("reading the request: %w", err)
	}
	s.lock()
	latency, decide := s.latency, s.interceptor
	s.unlock()
	if err := wait(hr.Context(), latency); err != nil {
		return world.Reply{}, err
	}

	r := world.Request{Request: hr, Payload: body}
	call := s.identify(r)
	var fault Fault
	if decide != nil {
		fault = decide(call)
	}
	reply := s.answer(r, call, fault)
	if fault.Kind == Hang {
		<-hr.Context().Done()
	}
	if err := hr.Context().Err(); err != nil {
		return world.Reply{}, err
	}
	if fault.breaksConnection() {
		return world.Reply{}, errConnectionLost
	}
	return reply, nil
}

func (s *Sim) identify(r world.Request) Call {
	cloud := Huawei
	if r.Header.Get("X-TC-Action") != "" || strings.HasPrefix(r.Header.Get("Authorization"), "TC3-") {
		cloud = Tencent
	}
	op := s.services[cloud].Identify(r)
	return Call{
		Time: time.Now(), Cloud: cloud, Operation: op.Name, Service: op.Service, Version: op.Version, Write: op.Write,
		ClusterID: op.ClusterID, PoolID: op.PoolID,
		Method: r.Method, Host: r.Host, Path: r.URL.RequestURI(), Body: r.Payload,
	}
}

func (s *Sim) answer(r world.Request, call Call, fault Fault) world.Reply {
	s.lock()
	defer s.unlock()
	svc := s.services[call.Cloud]
	var reply world.Reply
	if fault.reachesCloud() {
		s.replicas.serve(s.world, call, func() { reply = svc.Serve(r) })
		call.Applied = call.Write && reply.Code == ""
	}
	reply = fault.distort(svc, r, reply)
	call.Status, call.Code, call.Fault = reply.Status, reply.Code, fault.Kind
	s.note(call, reply)
	return reply
}

func wait(ctx context.Context, d time.Duration) error {
	if d > 0 {
		t := time.NewTimer(d)
		defer t.Stop()
		select {
		case <-ctx.Done():
		case <-t.C:
		}
	}
	return ctx.Err()
}
