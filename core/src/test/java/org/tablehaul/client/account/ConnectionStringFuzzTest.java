package org.tablehaul.client.account;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tablehaul.base.Failure;
import org.tablehaul.client.account.ConnectionString.Service;
import org.tablehaul.testing.Fuzz;

/** Only parses connection strings: no request is sent to the parsed endpoints. */
class ConnectionStringFuzzTest {
    private static final String SECRET = "c2VjcmV0c2VjcmV0";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=" + SECRET
                        + ";EndpointSuffix=example.invalid",
                "'TableEndpoint=https://shop.table.invalid:443/;BlobEndpoint=http://[::1]/shop;SharedAccessSignature=?sv=1&sig="
                        + SECRET + "%3D'",
                "UseDevelopmentStorage=true;DevelopmentStorageProxyUri=http://localhost:1;AuthMode=login;Api=Cosmos"
            })
    void parsingReturnsSettingsOrThrowsAFailureWithoutTheSecret(String sample) {
        Fuzz.fuzzText(sample, 1500, input -> {
            try {
                assertValidSettings(ConnectionString.parse(input.getText(), "the variable"));
            } catch (Failure e) {
                assertThat(e.getMessage()).contains("the variable").doesNotContain(SECRET);
                throw e;
            }
        });
    }

    private static void assertValidSettings(ConnectionString settings) {
        for (Service service : Service.values()) {
            assertThat(settings.getEndpoint(service).getScheme()).isIn("http", "https");
            assertThat(settings.getAccountName(service)).isNotNull();
        }
        settings.isCosmos();
        settings.findAccountKey().ifPresent(key -> assertThat(key).isNotEmpty());
        settings.findSas()
                .ifPresent(
                        sas -> assertThat(URI.create("?" + sas).getRawQuery()).isEqualTo(sas));
    }
}
