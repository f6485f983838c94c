package org.tablehaul.storage.hadoop;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.ProxyOutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.tablehaul.storage.PendingFile;
import org.tablehaul.storage.Store;

/**
 * An output file on a Hadoop file system. HDFS writes asynchronously, so an error may be reported by any later call.
 */
final class HadoopFile implements PendingFile {
    private final Store store;
    private final String path;
    private final FSDataOutputStream stream;
    private final OutputStream out;
    private boolean isCommitted;

    HadoopFile(Store store, String path, FSDataOutputStream stream) {
        this.store = store;
        this.path = path;
        this.stream = stream;
        out = new ProxyOutputStream(stream) {
            @Override
            protected void handleIOException(IOException e) throws IOException {
                throw HadoopStore.translateException(e, store.getAddress(path));
            }
        };
    }

    @Override
    public OutputStream getOutputStream() {
        return out;
    }

    @Override
    public void commit() throws IOException {
        try {
            stream.hsync();
            stream.close();
        } catch (IOException e) {
            throw HadoopStore.translateException(e, store.getAddress(path));
        }
        isCommitted = true;
    }

    @Override
    public void close() throws IOException {
        if (!isCommitted) {
            // A failed stream rethrows its exception on close, and its buffered data is no longer needed.
            IOUtils.closeQuietly(stream);
            store.delete(path);
        }
    }
}
