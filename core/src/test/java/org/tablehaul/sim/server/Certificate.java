package org.tablehaul.sim.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for 127.0.0.1 and localhost, made once per JVM. */
public final class Certificate {
    public static final String PASSWORD = "changeit";
    private static final Path KEY_STORE_PATH = generateKeyStore();

    private Certificate() {}

    /** Returns a PKCS12 trust store that contains the certificate. */
    public static Path getTrustStore() {
        return KEY_STORE_PATH;
    }

    /** Returns the options that make another JVM trust the certificate. */
    public static List<String> getJavaOptions() {
        return List.of(
                "-Djavax.net.ssl.trustStore=" + KEY_STORE_PATH, "-Djavax.net.ssl.trustStorePassword=" + PASSWORD);
    }

    /** Returns a context that both presents and trusts the certificate. */
    public static SSLContext createSslContext() {
        try {
            KeyStore keyStore = KeyStore.getInstance(KEY_STORE_PATH.toFile(), PASSWORD.toCharArray());
            KeyManagerFactory keyManagerFactory = KeyManagerFactory.getInstance("PKIX");
            keyManagerFactory.init(keyStore, PASSWORD.toCharArray());
            TrustManagerFactory trustManagerFactory = TrustManagerFactory.getInstance("PKIX");
            trustManagerFactory.init(keyStore);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keyManagerFactory.getKeyManagers(), trustManagerFactory.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("cannot load " + KEY_STORE_PATH, e);
        }
    }

    private static Path generateKeyStore() {
        try {
            Path directory = Files.createTempDirectory("simulated-service");
            Path keyStorePath = directory.resolve("loopback.p12");
            directory.toFile().deleteOnExit();
            keyStorePath.toFile().deleteOnExit();
            Process keytoolProcess = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "keytool")
                                    .toString(),
                            "-genkeypair",
                            "-keyalg",
                            "EC",
                            "-dname",
                            "CN=localhost",
                            "-ext",
                            "san=ip:127.0.0.1,dns:localhost",
                            "-keystore",
                            keyStorePath.toString(),
                            "-storepass",
                            PASSWORD)
                    .redirectErrorStream(true)
                    .start();
            String output = new String(keytoolProcess.getInputStream().readAllBytes(), UTF_8);
            if (keytoolProcess.onExit().join().exitValue() != 0) {
                throw new IllegalStateException("keytool failed: " + output);
            }
            return keyStorePath;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
