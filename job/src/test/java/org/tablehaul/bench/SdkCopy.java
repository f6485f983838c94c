package org.tablehaul.bench;

import com.azure.data.tables.TableClient;
import com.azure.data.tables.TableServiceClient;
import com.azure.data.tables.TableServiceClientBuilder;
import com.azure.data.tables.models.TableEntity;
import com.azure.data.tables.models.TableTransactionAction;
import com.azure.data.tables.models.TableTransactionActionType;
import java.util.ArrayList;
import java.util.List;
import org.tablehaul.entity.Entity;

/** The baseline for writes: copies one table to another with the Azure SDK, one transaction at a time. */
public final class SdkCopy {
    private static final int BATCH_SIZE = 100;

    private SdkCopy() {}

    public static void main(String[] tableNames) {
        TableServiceClient serviceClient = new TableServiceClientBuilder()
                .connectionString(System.getenv("AZURE_STORAGE_CONNECTION_STRING"))
                .buildClient();
        TableClient targetClient = serviceClient.getTableClient(tableNames[1]);
        List<TableTransactionAction> batch = new ArrayList<>();
        for (var page :
                serviceClient.getTableClient(tableNames[0]).listEntities().iterableByPage()) {
            for (TableEntity entity : page.getValue()) {
                if (!batch.isEmpty() && !canAddToBatch(batch, entity)) {
                    targetClient.submitTransaction(batch);
                    batch = new ArrayList<>();
                }
                batch.add(new TableTransactionAction(TableTransactionActionType.CREATE, copyWithoutMetadata(entity)));
            }
        }
        targetClient.submitTransaction(batch);
        System.exit(0);
    }

    private static boolean canAddToBatch(List<TableTransactionAction> batch, TableEntity entity) {
        return batch.size() < BATCH_SIZE
                && batch.get(0).getEntity().getPartitionKey().equals(entity.getPartitionKey());
    }

    private static TableEntity copyWithoutMetadata(TableEntity entity) {
        TableEntity entityCopy = new TableEntity(entity.getPartitionKey(), entity.getRowKey());
        entity.getProperties().forEach((name, value) -> {
            if (!name.contains("odata") && !Entity.isSystemProperty(name)) {
                entityCopy.addProperty(name, value);
            }
        });
        return entityCopy;
    }
}
