package org.tablehaul.client.account;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tablehaul.client.account.ConnectionString.Service;

/** Tests only the selection of credential type, authority and scope. No request is sent. */
class IdentityTest {
    @ParameterizedTest
    @CsvSource({
        "'', AZURE_FEDERATED_TOKEN_FILE AZURE_CLIENT_SECRET, WORKLOAD",
        "'', AZURE_CLIENT_SECRET AZURE_CLIENT_CERTIFICATE_PATH, SECRET",
        "'', AZURE_CLIENT_CERTIFICATE_PATH IDENTITY_ENDPOINT, CERTIFICATE",
        "'', IDENTITY_ENDPOINT, MANAGED",
        "'', HOME, AZ_LOGIN",
        "prod, HOME, MANAGED",
        "prod, AZURE_CLIENT_SECRET, SECRET",
        "dev, AZURE_CLIENT_SECRET, AZ_LOGIN",
        "ManagedIdentityCredential, AZURE_FEDERATED_TOKEN_FILE, MANAGED",
        "EnvironmentCredential, AZURE_FEDERATED_TOKEN_FILE AZURE_CLIENT_SECRET, SECRET"
    })
    void environmentVariablesSelectTheCredentialType(String selector, String variables, Identity.Kind expected) {
        Map<String, String> environment =
                new HashMap<>(Map.of("AZURE_TOKEN_CREDENTIALS", selector, Identity.TENANT, "t", Identity.CLIENT, "c"));
        List.of(variables.split(" ", -1)).forEach(name -> environment.put(name, "set"));
        assertThat(new Identity(environment).detectKind()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "a.table.core.windows.net, '', login.microsoftonline.com, storage.azure.com",
        "a.table.core.usgovcloudapi.net, '', login.microsoftonline.us, storage.azure.com",
        "a.table.core.chinacloudapi.cn, '', login.chinacloudapi.cn, storage.azure.com",
        "a.table.cosmos.azure.com, '', login.microsoftonline.com, cosmos.azure.com",
        "a.table.cosmos.azure.us, '', login.microsoftonline.us, cosmos.azure.us",
        "a.table.cosmos.azure.cn, '', login.chinacloudapi.cn, cosmos.azure.cn",
        "gateway.example, https://login.microsoftonline.us, login.microsoftonline.us, storage.azure.com"
    })
    void theAccountsCloudDeterminesAuthorityAndScope(
            String host, String configuredAuthority, String expectedAuthority, String expectedAudience) {
        ConnectionString settings = ConnectionString.parse("TableEndpoint=https://" + host, "test");
        Identity identity = new Identity(Map.of("AZURE_AUTHORITY_HOST", configuredAuthority));
        assertThat(identity.getAuthority(List.of(settings.getEndpoint(Service.TABLE))))
                .hasHost(expectedAuthority);
        assertThat(identity.getTableScope(settings)).isEqualTo("https://" + expectedAudience + "/.default");
    }

    @Test
    void errorMessagesDescribeInvalidSettings() {
        assertThatThrownBy(new Identity(Map.of(Identity.SECRET, "s"))::detectKind)
                .hasMessageEndingWith("set AZURE_TENANT_ID and AZURE_CLIENT_ID");
        assertThatThrownBy(new Identity(Map.of("AZURE_TOKEN_CREDENTIALS", "any"))::detectKind)
                .hasMessageContaining("must be prod");
        assertThatThrownBy(
                        () -> new Identity(Map.of("AZURE_AUTHORITY_HOST", "http://127.0.0.1")).getAuthority(List.of()))
                .hasMessageContaining("must be an https address");
        assertThatThrownBy(ConnectionString.parse("AuthMode=entra", "test")::usesEntra)
                .hasMessageContaining("login or key");
    }

    @Test
    void tokenAuthenticationRequiresHttps() {
        ConnectionString settings =
                ConnectionString.parse("AuthMode=login;AccountName=a;DefaultEndpointsProtocol=http", "test");
        for (Service service : Service.values()) {
            assertThatThrownBy(() -> settings.getEndpoint(service)).hasMessageContaining("only over https");
        }
    }
}
