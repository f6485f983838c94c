package org.tablehaul.client.account;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.base.Failure;
import org.tablehaul.client.account.ConnectionString.Service;

class ConnectionStringTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AccountName=shop;AccountKey=AAAA                        | https://shop.table.core.windows.net | shop
            "accountname=shop; EndpointSuffix=core.chinacloudapi.cn;" | https://shop.table.core.chinacloudapi.cn | shop
            TableEndpoint=https://shop-secondary.table.core.windows.net/ | https://shop-secondary.table.core.windows.net | shop
            TableEndpoint=http://localhost:1/shop                   | http://localhost:1/shop | shop
            UseDevelopmentStorage=true                              | http://127.0.0.1:10002/devstoreaccount1 | devstoreaccount1
            UseDevelopmentStorage=true;DevelopmentStorageProxyUri=http://azurite | http://azurite:10002/devstoreaccount1 | devstoreaccount1
            """)
    void parsesEndpointAndAccountName(String text, URI expectedEndpoint, String expectedAccountName) {
        ConnectionString settings = ConnectionString.parse(text, "the test");
        assertThat(settings.getEndpoint(Service.TABLE)).isEqualTo(expectedEndpoint);
        assertThat(settings.getAccountName(Service.TABLE)).isEqualTo(expectedAccountName);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hunter2",
                "TableEndpoint=https://x/?key=hunter2",
                "TableEndpoint=ht tp://hunter2",
                "AccountName=hunter2/..",
                "AccountKey=hunter2"
            })
    void errorMessagesOmitTheConnectionString(String text) {
        assertThatThrownBy(() -> ConnectionString.parse(text, "the test").getEndpoint(Service.TABLE))
                .isInstanceOf(Failure.class)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @ParameterizedTest
    @CsvSource({
        "'',true",
        "windows.net,false",
        ".core.windows.net,false",
        "*,false",
        "dows.net,true",
        "'a.b, *.windows.net',false"
    })
    void noProxyMatchesOnlyAtDomainLabelBoundaries(String exemptions, boolean isProxyExpected) {
        var environment = Map.of("https_proxy", "proxy:3128", "NO_PROXY", exemptions);
        assertThat(WebProxy.forTarget(URI.create("https://shop.table.core.windows.net"), environment)
                        .isPresent())
                .isEqualTo(isProxyExpected);
    }

    @Test
    void aProxyPortOutOfRangeIsAUsageError() {
        var environment = Map.of("https_proxy", "http://proxy:99999");

        assertThatThrownBy(() -> WebProxy.forTarget(URI.create("https://shop.table.core.windows.net"), environment))
                .hasMessageContaining("must look like");
    }
}
