package org.tablehaul.storage.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.AccessControlException;
import org.junit.jupiter.api.Test;
import org.tablehaul.base.Failure;
import org.tablehaul.storage.IoExceptionTranslator;

class HadoopStoreTest {
    @Test
    void aMissingKerberosTicketIsAPermanentFailure() {
        IOException authenticationError =
                new IOException(new AccessControlException("Client cannot authenticate via:[TOKEN, KERBEROS]"));
        IOException wrappedError = NetUtils.wrapException("namenode", 8020, "client", 0, authenticationError);

        Failure failure = IoExceptionTranslator.translateException(
                "hdfs:///", HadoopStore.translateException(wrappedError, "hdfs:///a"));

        assertThat(failure.kind()).isEqualTo(Failure.Kind.PERMANENT);
        assertThat(failure).hasMessageContainingAll("hdfs:///a", "kinit");
    }
}
