package service

import (
	"net/http"

	"shop/gateway"
)

func Reserve(sku string) (*http.Response, error) {
	return gateway.Get(stockURL + "/reserve/" + sku)
}
