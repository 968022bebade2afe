package adapter

import "sync"

// Handle is an integer that identifies a Go object in SQLite's memory. Zero is the null handle. Unlike a cgo.Handle it
// needs no cgo, and Get acquires no lock, which matters because it runs for each row.
type Handle uintptr

const pageSize = 1 << 12

var handles struct {
	sync.Mutex
	pages [pageSize]*[pageSize]any
	last  Handle
	free  []Handle
}

// NewHandle returns a handle that keeps object alive until Release.
func NewHandle(object any) Handle {
	handles.Lock()
	defer handles.Unlock()
	var h Handle
	if n := len(handles.free); n > 0 {
		h, handles.free = handles.free[n-1], handles.free[:n-1]
	} else {
		handles.last++
		h = handles.last
	}
	if handles.pages[h/pageSize] == nil {
		handles.pages[h/pageSize] = new([pageSize]any)
	}
	*h.getSlot() = object
	return h
}

func (h Handle) getSlot() *any { return &handles.pages[h/pageSize][h%pageSize] }

// Get returns the object of a handle.
func Get[T any](h Handle) *T { return (*h.getSlot()).(*T) }

// Release frees h, and calls the release method of its object, if there is one.
func (h Handle) Release() {
	if h == 0 {
		return
	}
	if object, ok := (*h.getSlot()).(interface{ release() }); ok {
		object.release()
	}
	handles.Lock()
	defer handles.Unlock()
	*h.getSlot() = nil
	handles.free = append(handles.free, h)
}

// CountLiveHandles returns the number of unreleased handles, so that tests can detect a leak.
func CountLiveHandles() int {
	handles.Lock()
	defer handles.Unlock()
	return int(handles.last) - len(handles.free)
}
