-- The accounts that a run works on, as a JSON array. It is empty for runs that were begun under version 1.
ALTER TABLE TABLEHAUL_TASK ADD COLUMN ACCOUNTS TEXT NOT NULL DEFAULT '[]';
