package org.tablehaul.client.account;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.client.account.ConnectionString.Service;

class TableAddressTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            https://shop.table.core.windows.net/Orders?sv=1&tn=Orders&sig=x | https://shop.table.core.windows.net
            https://shop.table.core.windows.net/?sv=1&sig=x | https://shop.table.core.windows.net
            TableEndpoint=https://shop.table.core.windows.net/Orders();AccountName=shop | https://shop.table.core.windows.net
            TableEndpoint=https://shop.table.cosmos.azure.com:443/Orders/ | https://shop.table.cosmos.azure.com:443
            TableEndpoint=http://localhost:1/shop/Orders;AccountName=shop | http://localhost:1/shop
            https://shop.example/Orders?tn=orders&sig=x | https://shop.example
            http://127.0.0.1:1/shop?tn=Shop&sig=x | http://127.0.0.1:1/shop
            TableEndpoint=https://gateway.example/storage/tables;AccountName=shop | https://gateway.example/storage/tables
            """)
    void theTableNameIsStrippedFromTheEndpoint(String text, String expectedEndpoint) {
        ConnectionString settings = ConnectionString.parse(text, "the test");

        assertThat(settings.getEndpoint(Service.TABLE)).hasToString(expectedEndpoint);
        assertThat(settings.getAccountName(Service.TABLE)).isEqualTo("shop");
    }

    @Test
    void aFullUrlIsAcceptedAsTheSas() {
        String text = "AccountName=shop;SharedAccessSignature=https://shop.table.core.windows.net/Orders?sv=1&sig=x";

        assertThat(ConnectionString.parse(text, "the test").findSas()).contains("sv=1&sig=x");
    }
}
