package org.tablehaul.sim.server;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.tablehaul.sim.ByteBuilder;
import org.tablehaul.sim.Request;

/**
 * An HTTP/1.1 server on a loopback port, with a thread per connection. Unlike a standard server, it can truncate or
 * stall a response and reset a connection.
 */
public final class Listener implements AutoCloseable {
    /** Handles a request. The buffer belongs to the connection and may contain the response's body. */
    interface Handler {
        Reply handleRequest(Request request, ByteBuilder buffer);
    }

    private static final int END_OF_HEAD = 0x0d0a0d0a;

    private final ServerSocket serverSocket;
    private final @Nullable SSLContext sslContext;
    private final Handler handler;
    private final Consumer<String> malformedRequestHandler;
    private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
    private final ExecutorService executor = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "simulated-service");
        thread.setDaemon(true);
        return thread;
    });

    public Listener(@Nullable SSLContext sslContext, Handler handler, Consumer<String> malformedRequestHandler) {
        this.sslContext = sslContext;
        this.handler = handler;
        this.malformedRequestHandler = malformedRequestHandler;
        try {
            serverSocket = new ServerSocket(0, 1024, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        executor.execute(this::acceptConnections);
    }

    public int getPort() {
        return serverSocket.getLocalPort();
    }

    private void acceptConnections() {
        try {
            while (true) {
                Socket socket = serverSocket.accept();
                synchronized (this) {
                    if (serverSocket.isClosed()) {
                        socket.close();
                        return;
                    }
                    connections.add(socket);
                    executor.execute(() -> serveConnection(socket));
                }
            }
        } catch (IOException e) {
            if (!serverSocket.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void serveConnection(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            Socket streamSocket =
                    sslContext == null ? socket : sslContext.getSocketFactory().createSocket(socket, null, false);
            InputStream in = new BufferedInputStream(streamSocket.getInputStream());
            OutputStream out = new BufferedOutputStream(streamSocket.getOutputStream());
            ByteBuilder buffer = new ByteBuilder();
            boolean isOpen = true;
            while (isOpen) {
                isOpen = serveRequest(socket, in, out, buffer);
            }
        } catch (IOException e) {
            // The client closed the connection, which is how most connections end.
        } finally {
            connections.remove(socket);
        }
    }

    /** Serves one request, and returns whether the connection stays open. */
    private boolean serveRequest(Socket socket, InputStream in, OutputStream out, ByteBuilder buffer)
            throws IOException {
        Request request;
        try {
            request = readRequest(in);
        } catch (IllegalArgumentException e) {
            malformedRequestHandler.accept(e.getMessage());
            new Reply(400, new ByteBuilder().add("<h2>Bad Request</h2>"))
                    .withHeader("Content-Type", "text/html")
                    .withHeader("Connection", "close")
                    .send(out);
            return false;
        }
        Reply reply = handler.handleRequest(request, buffer.clear());
        if (reply.getDelivery() == Reply.Delivery.RESET) {
            socket.setSoLinger(true, 0);
            return false;
        }
        reply.send(out);
        if (reply.getDelivery() == Reply.Delivery.STALLED) {
            in.transferTo(OutputStream.nullOutputStream());
        }
        return reply.getDelivery() == Reply.Delivery.COMPLETE
                && !request.getHeader("Connection").equalsIgnoreCase("close");
    }

    private static Request readRequest(InputStream in) throws IOException {
        Request request = Request.parse(readUntil(in, END_OF_HEAD, -1), new byte[0]);
        if (request.getHeader("Transfer-Encoding").equalsIgnoreCase("chunked")) {
            ByteBuilder body = new ByteBuilder();
            int length;
            do {
                length = Integer.parseInt(readUntil(in, '\n', 0xff), 16);
                body.add(readFully(in, length));
                in.skipNBytes(2);
            } while (length > 0);
            return request.withBody(body.toArray());
        }
        String length = request.getHeader("Content-Length");
        return length.isEmpty() ? request : request.withBody(readFully(in, Integer.parseInt(length)));
    }

    private static String readUntil(InputStream in, int terminator, int mask) throws IOException {
        StringBuilder text = new StringBuilder(512);
        int recentBytes = 0;
        while ((recentBytes & mask) != terminator) {
            int nextByte = in.read();
            if (nextByte < 0) {
                throw new EOFException();
            }
            text.append((char) nextByte);
            recentBytes = recentBytes << 8 | nextByte;
        }
        return text.toString().strip();
    }

    private static byte[] readFully(InputStream in, int length) throws IOException {
        byte[] bytes = new byte[length];
        if (in.readNBytes(bytes, 0, length) < length) {
            throw new EOFException();
        }
        return bytes;
    }

    @Override
    public synchronized void close() {
        try {
            serverSocket.close();
            for (Socket socket : connections) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            executor.shutdownNow();
        }
    }
}
