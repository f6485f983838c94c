package org.tablehaul.azurite;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.tablehaul.entity.Entity;
import org.tablehaul.sim.EntityShape;
import org.tablehaul.sim.GeneratedEntities;
import org.tablehaul.sim.KeyShape;

class AzuriteIT {
    @Test
    void microsoftsClientReadsBackWhatItWrote() {
        GeneratedEntities generatedEntities = new GeneratedEntities(KeyShape.NON_LATIN, EntityShape.TYPICAL, 41);
        List<Entity> entities = LongStream.range(0, generatedEntities.size())
                .mapToObj(index -> generatedEntities.getEntityAt(index).withoutTimestamp())
                .toList();
        SdkTableClient sdkClient =
                new SdkTableClient(Azurite.getSharedInstance().getConnectionString());
        String tableName = Azurite.createUniqueName("orders");

        sdkClient.writeEntities(tableName, entities);

        assertThat(sdkClient.readEntities(tableName)).isEqualTo(entities);
    }
}
