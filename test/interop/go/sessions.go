package main

import (
	"slices"
	"time"

	sb "github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/go-amqp"
)

func inSession(id, body string) *sb.Message {
	return &sb.Message{SessionID: &id, Body: []byte(body)}
}

func (r *run) session(id string) *sb.SessionReceiver {
	return must(r.client.AcceptSessionForQueue(r, r.entity, id, nil))
}

func (r *run) listedSessions() (ids []string) {
	for pager := r.client.NewListSessionsForQueuePager(r.entity, nil); pager.More(); {
		ids = append(ids, must(pager.NextPage(r)).Sessions...)
	}
	return ids
}

func sessionNamed(r *run) {
	r.send(inSession("a", "a1"), inSession("b", "b1"), inSession("a", "a2"))
	equal("bodies", bodies(r.consume(r.session("a"), 2)), []string{"a1", "a2"})
	_, err := r.client.AcceptSessionForQueue(r, r.entity, "a", nil)
	equal("condition", errorAs[*amqp.Error](err).Condition, "com.microsoft:session-cannot-be-locked")
}

func sessionNext(r *run) {
	r.send(inSession("a", "a"), inSession("b", "b"))
	equal("listed sessions", r.listedSessions(), []string{"a", "b"})
	var ids []string
	for range 2 {
		session := must(r.client.AcceptNextSessionForQueue(r, r.entity, nil))
		equal("bodies", bodies(r.consume(session, 1)), []string{session.SessionID()})
		ids = append(ids, session.SessionID())
	}
	slices.Sort(ids)
	equal("sessions", ids, []string{"a", "b"})
}

func sessionState(r *run) {
	first := r.session("a")
	equal("first state", must(first.GetSessionState(r, nil)), nil)
	check(first.SetSessionState(r, []byte("step 2"), nil))
	check(first.Close(r))
	equal("listed sessions", r.listedSessions(), []string{"a"})

	second := r.session("a")
	equal("state", string(must(second.GetSessionState(r, nil))), "step 2")
	check(second.SetSessionState(r, nil, nil))
	equal("cleared state", must(second.GetSessionState(r, nil)), nil)
}

func sessionRenew(r *run) {
	session := r.session("a")
	before := session.LockedUntil()
	expect(before.After(time.Now()), "the first lock ends in the future")
	time.Sleep(20 * time.Millisecond)
	check(session.RenewSessionLock(r, nil))
	expect(session.LockedUntil().After(before), "the lock ends later")
}
