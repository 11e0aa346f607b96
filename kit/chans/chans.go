// Package chans holds replacements for channel code that keeps the scheduler busy.
//
//   - [Queue] carries a stream in batches, where a channel would switch
//     goroutines for every item.
//   - [Receiver] receives with a time limit, without spinning on a default case
//     or making a timer each time.
//   - [ReplyPool] reuses the channels that answers come back on.
//   - [ReceiveIf] and [SendIf] switch the cases of a select on and off.
//
// Nothing here starts a goroutine or spins, and all of it works in a
// [testing/synctest] bubble. Like a channel, a value that was first used in a
// bubble must stay in it.
package chans

import "errors"

var (
	// ErrClosed means that the queue, channel or reply will carry nothing more.
	ErrClosed = errors.New("chans: closed")
	// ErrTimeout means that the time limit passed and nothing came.
	ErrTimeout = errors.New("chans: time limit passed")
)
