package org.tablehaul.storage.s3;

import java.net.URI;
import java.util.Optional;
import org.tablehaul.base.Failure;
import org.tablehaul.client.account.WebProxy;
import org.tablehaul.storage.StoreSettings;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** Builds a client from the AWS_* variables. */
final class S3Connection {
    private S3Connection() {}

    /** Returns the custom S3 endpoint, if one is configured. */
    static Optional<URI> findEndpoint(StoreSettings settings) {
        return settings.findVariable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL").map(address -> {
            if (!address.matches("https?://([A-Za-z0-9.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?(/[\\w./-]*)?")) {
                throw Failure.usage("AWS_ENDPOINT_URL_S3 and AWS_ENDPOINT_URL must look like https://host:port");
            }
            return URI.create(address);
        });
    }

    static S3Client open(String bucket, StoreSettings settings) {
        Optional<URI> endpoint = findEndpoint(settings);
        Optional<String> region = settings.findVariable("AWS_REGION", "AWS_DEFAULT_REGION");
        if (region.isPresent() && !region.get().matches("[A-Za-z0-9-]{1,63}")) {
            throw Failure.usage("AWS_REGION must name a region, such as eu-west-1");
        }
        // Querying instance metadata for the region is slow outside AWS, and the bucket's redirect is more reliable.
        Region initialRegion = region.map(Region::of).orElse(Region.US_EAST_1);
        URI target = endpoint.orElseGet(() ->
                URI.create("https://" + bucket.replaceAll("[_.]", "-") + ".s3." + initialRegion + ".amazonaws.com"));
        var builder = S3Client.builder()
                .region(initialRegion)
                .defaultsMode(DefaultsMode.STANDARD)
                .crossRegionAccessEnabled(endpoint.isEmpty())
                .credentialsProvider(createCredentialsProvider(settings))
                .forcePathStyle(endpoint.isPresent())
                .overrideConfiguration(client -> client.retryStrategy(AwsRetryStrategy.doNotRetry()))
                // Not every server supports chunked encoding and trailing checksums, but all support Content-MD5.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false).expectContinueEnabled(false))
                .httpClientBuilder(Apache5HttpClient.builder()
                        .connectionTimeout(settings.requestTimeout())
                        .socketTimeout(settings.requestTimeout())
                        .expectContinueEnabled(false)
                        .proxyConfiguration(createProxyConfiguration(target, settings)));
        endpoint.ifPresent(builder::endpointOverride);
        return builder.build();
    }

    private static AwsCredentialsProvider createCredentialsProvider(StoreSettings settings) {
        Optional<String> accessKeyId = settings.findVariable("AWS_ACCESS_KEY_ID");
        Optional<String> secretAccessKey = settings.findVariable("AWS_SECRET_ACCESS_KEY");
        if (accessKeyId.isEmpty() && secretAccessKey.isEmpty()) {
            return DefaultCredentialsProvider.builder().build();
        } else if (accessKeyId.isEmpty() || secretAccessKey.isEmpty()) {
            throw Failure.usage("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
        }
        Optional<String> sessionToken = settings.findVariable("AWS_SESSION_TOKEN");
        return StaticCredentialsProvider.create(
                sessionToken.isPresent()
                        ? AwsSessionCredentials.create(accessKeyId.get(), secretAccessKey.get(), sessionToken.get())
                        : AwsBasicCredentials.create(accessKeyId.get(), secretAccessKey.get()));
    }

    private static ProxyConfiguration createProxyConfiguration(URI target, StoreSettings settings) {
        var builder =
                ProxyConfiguration.builder().useSystemPropertyValues(false).useEnvironmentVariableValues(false);
        WebProxy.forTarget(target, settings.environment()).ifPresent(proxy -> {
            builder.endpoint(URI.create("http://" + proxy.host() + ":" + proxy.port()));
            if (!proxy.user().isEmpty()) {
                builder.username(proxy.user()).password(proxy.password());
            }
        });
        return builder.build();
    }
}
