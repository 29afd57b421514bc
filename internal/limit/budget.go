package limit

import (
	"sync"
	"sync/atomic"
)

// Disk is the space that all renders in flight share.
type Disk struct {
	total Size
	used  atomic.Int64
}

// NewDisk returns a budget of total bytes.
func NewDisk(total Size) *Disk { return &Disk{total: total} }

// Claim opens an empty share of the budget.
func (d *Disk) Claim() *Claim { return &Claim{disk: d} }

// Claim is the part of the disk budget that one spool or directory holds.
type Claim struct {
	disk *Disk

	mutex    sync.Mutex
	held     int64
	released bool
}

// Grow takes more bytes, or refuses and takes none.
func (c *Claim) Grow(bytes int64) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.grow(bytes)
}

// GrowTo makes the claim at least bytes large.
func (c *Claim) GrowTo(bytes int64) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.grow(bytes - c.held)
}

func (c *Claim) grow(bytes int64) error {
	// A watcher may finish measuring after the render has ended. Nobody would give that share back.
	if c.released || bytes <= 0 {
		return nil
	}
	if c.disk.used.Add(bytes) > int64(c.disk.total) {
		c.disk.used.Add(-bytes)
		return Exceeded("the disk space of all running renders", c.disk.total, FlagDisk)
	}
	c.held += bytes
	return nil
}

// Release gives everything back, and ends the claim.
func (c *Claim) Release() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.disk.used.Add(-c.held)
	c.held = 0
	c.released = true
}
