package rates

import "sync"

// Service is shared by all request handlers.
type Service struct {
	fetch func(currency string) (float64, error)
	mu    sync.Mutex
	calls int
}

func New(fetch func(string) (float64, error)) *Service {
	return &Service{fetch: fetch}
}

func (s *Service) Rate(currency string) (float64, error) {
	s.mu.Lock()
	s.calls++
	s.mu.Unlock()
	return s.fetch(currency)
}
