package org.tablehaul.client.account;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.client.account.ConnectionString.Service;

/** Only compares connection strings: no request is sent to these endpoints. */
class SameAccountTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | AccountName=shop;AccountKey=AA== | TableEndpoint=https://SHOP.table.core.windows.net:443/
            true  | AccountName=shop;AccountKey=AA== | TableEndpoint=http://shop-secondary.table.core.windows.net
            true  | AccountName=shop;AccountKey=AA== | TableEndpoint=https://shop.privatelink.table.core.windows.net
            true  | AccountName=shop;AccountKey=AA== | BlobEndpoint=https://shop.blob.core.windows.net
            true  | AccountName=shop                 | AccountName=shop;EndpointSuffix=core.chinacloudapi.cn
            true  | UseDevelopmentStorage=true       | TableEndpoint=http://localhost:10002/devstoreaccount1
            false | AccountName=shop                 | AccountName=shop2;AccountKey=AA==
            false | AccountName=shop;AccountKey=AA== | BlobEndpoint=https://vault.blob.core.windows.net
            false | AccountName=shop;AccountKey=AA== | AccountName=shop;EndpointSuffix=core.chinacloudapi.cn
            false | AccountName=shop;AccountKey=AA== | AccountName=shop;TableEndpoint=https://shop.table.cosmos.azure.com
            false | UseDevelopmentStorage=true       | TableEndpoint=http://127.0.0.1:10003/devstoreaccount1
            false | AccountName=a;TableEndpoint=http://localhost | AccountName=b;TableEndpoint=http://localhost
            """)
    void anAccountIsIdentifiedByItsEndpoint(boolean isSameAccount, String firstText, String secondText) {
        ConnectionString firstSettings = ConnectionString.parse(firstText, "one");
        ConnectionString secondSettings = ConnectionString.parse(secondText, "another");

        assertThat(firstSettings.isSameAccount(secondSettings, Service.TABLE)).isEqualTo(isSameAccount);
        assertThat(secondSettings.isSameAccount(firstSettings, Service.TABLE)).isEqualTo(isSameAccount);
    }
}
