-- Who chose the run id: GENERATED, NAMED or SCHEDULED. It is empty for runs that were begun under version 1 or 2.
ALTER TABLE TABLEHAUL_TASK ADD COLUMN NAMING VARCHAR(20) NOT NULL DEFAULT '';
