package service

import (
	"net/http"

	"shop/gateway"
)

func Reserve(sku string) (*http.Response, error) {
	return gateway.Get(stockURL + "/reserve/" + sku)
}

// Release puts a refunded item back on sale.
func Release(sku string) (*http.Response, error) {
	return http.Get(stockURL + "/release/" + sku)
}
