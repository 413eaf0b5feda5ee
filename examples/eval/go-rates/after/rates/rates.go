package rates

import (
	"sync"
	"time"
)

type entry struct {
	rate float64
	at   time.Time
}

// Service is shared by all request handlers.
type Service struct {
	fetch func(currency string) (float64, error)
	mu    sync.Mutex
	calls int
	cache map[string]entry
}

func New(fetch func(string) (float64, error)) *Service {
	return &Service{fetch: fetch, cache: map[string]entry{}}
}

func (s *Service) Rate(currency string) (float64, error) {
	s.mu.Lock()
	s.calls++
	if e, ok := s.cache[currency]; ok && time.Since(e.at) < time.Minute {
		s.mu.Unlock()
		return e.rate, nil
	}
	rate, err := s.fetch(currency)
	if err != nil {
		return 0, err
	}
	s.cache[currency] = entry{rate, time.Now()}
	s.mu.Unlock()
	return rate, nil
}
