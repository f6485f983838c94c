package org.tablehaul.storage.hadoop;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.UnknownHostException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;
import org.tablehaul.base.Failure;
import org.tablehaul.storage.IoExceptionTranslator;
import org.tablehaul.storage.StorageUri;
import org.tablehaul.storage.StoreSettings;
import org.tablehaul.storage.object.ServiceErrors;

/** Opens a file system with the user's Hadoop settings and extra jars. */
final class HadoopConnection {
    private static final String CONF_DIR_VARIABLE = "HADOOP_CONF_DIR";
    private static final String JARS_VARIABLE = "TABLEHAUL_HADOOP_JARS";

    private HadoopConnection() {}

    static FileSystem open(StorageUri uri, StoreSettings settings) {
        Thread thread = Thread.currentThread();
        ClassLoader previousLoader = thread.getContextClassLoader();
        try {
            // Hadoop discovers file systems through the context class loader, which a Configuration retains.
            thread.setContextClassLoader(createClassLoader(settings));
            Configuration configuration = new Configuration();
            configuration.addResource("hdfs-site.xml");
            // Some file systems create the ancestors of a directory with the default mode.
            FsPermission umask = FsPermission.getUMask(configuration);
            FsPermission.setUMask(
                    configuration, new FsPermission(umask.getUserAction(), umask.getGroupAction(), FsAction.ALL));
            UserGroupInformation.setConfiguration(configuration);
            return FileSystem.newInstance(URI.create(uri.service() + uri.container() + "/"), configuration);
        } catch (UnsupportedFileSystemException e) {
            throw Failure.usage("no file system is known for " + uri.service()
                    + ". Check the spelling, or specify a directory with its Hadoop connector's jars in "
                    + JARS_VARIABLE);
        } catch (IOException e) {
            throw IoExceptionTranslator.translateException(uri.getAddress(), e);
        } catch (Failure e) {
            throw e;
        } catch (RuntimeException | LinkageError e) {
            if (e.getCause() instanceof UnknownHostException unknownHostException) {
                throw Failure.temporary(
                        "cannot find the host or name service of " + uri.getAddress() + ". Check it, and "
                                + CONF_DIR_VARIABLE + ".",
                        unknownHostException);
            }
            throw Failure.permanent(
                    "cannot open " + uri.getAddress() + " (" + (e instanceof NoClassDefFoundError ? "no jar has " : "")
                            + ServiceErrors.describeError(e) + "). Check " + CONF_DIR_VARIABLE + " and " + JARS_VARIABLE
                            + ".",
                    e);
        } finally {
            thread.setContextClassLoader(previousLoader);
        }
    }

    /**
     * Creates a class loader for the extra jars and the configuration directory, which Hadoop reads from the class
     * path.
     */
    private static ClassLoader createClassLoader(StoreSettings settings) throws IOException {
        List<URL> classPath = new ArrayList<>();
        Optional<Path> configurationDirectory = findDirectory(CONF_DIR_VARIABLE, settings);
        if (configurationDirectory.isPresent()) {
            classPath.add(configurationDirectory.get().toUri().toURL());
        }
        Optional<Path> jarDirectory = findDirectory(JARS_VARIABLE, settings);
        if (jarDirectory.isPresent()) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(jarDirectory.get(), "*.jar")) {
                for (Path jar : files) {
                    classPath.add(jar.toUri().toURL());
                }
            }
        }
        return new URLClassLoader(classPath.toArray(URL[]::new), HadoopConnection.class.getClassLoader());
    }

    private static Optional<Path> findDirectory(String variableName, StoreSettings settings) {
        Optional<Path> directory = settings.findVariable(variableName).map(Path::of);
        if (directory.isPresent() && !Files.isDirectory(directory.get())) {
            throw Failure.usage(variableName + " names " + directory.get() + ", which is not a directory");
        }
        return directory;
    }
}
