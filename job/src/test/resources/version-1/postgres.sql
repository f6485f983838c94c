SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.batch_job_execution (
    job_execution_id bigint NOT NULL,
    version bigint,
    job_instance_id bigint NOT NULL,
    create_time timestamp without time zone NOT NULL,
    start_time timestamp without time zone,
    end_time timestamp without time zone,
    status character varying(10),
    exit_code character varying(2500),
    exit_message character varying(2500),
    last_updated timestamp without time zone
);

CREATE TABLE public.batch_job_execution_context (
    job_execution_id bigint NOT NULL,
    short_context character varying(2500) NOT NULL,
    serialized_context text
);

CREATE TABLE public.batch_job_execution_params (
    job_execution_id bigint NOT NULL,
    parameter_name character varying(100) NOT NULL,
    parameter_type character varying(100) NOT NULL,
    parameter_value character varying(2500),
    identifying character(1) NOT NULL
);

CREATE SEQUENCE public.batch_job_execution_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE public.batch_job_instance (
    job_instance_id bigint NOT NULL,
    version bigint,
    job_name character varying(100) NOT NULL,
    job_key character varying(32) NOT NULL
);

CREATE SEQUENCE public.batch_job_instance_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE public.batch_step_execution (
    step_execution_id bigint NOT NULL,
    version bigint NOT NULL,
    step_name character varying(100) NOT NULL,
    job_execution_id bigint NOT NULL,
    create_time timestamp without time zone NOT NULL,
    start_time timestamp without time zone,
    end_time timestamp without time zone,
    status character varying(10),
    commit_count bigint,
    read_count bigint,
    filter_count bigint,
    write_count bigint,
    read_skip_count bigint,
    write_skip_count bigint,
    process_skip_count bigint,
    rollback_count bigint,
    exit_code character varying(2500),
    exit_message character varying(2500),
    last_updated timestamp without time zone
);

CREATE TABLE public.batch_step_execution_context (
    step_execution_id bigint NOT NULL,
    short_context character varying(2500) NOT NULL,
    serialized_context text
);

CREATE SEQUENCE public.batch_step_execution_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE public.tablehaul_task (
    work_id character varying(64) NOT NULL,
    run_id character varying(100) NOT NULL,
    command_id character varying(64) NOT NULL,
    command text NOT NULL,
    table_name character varying(255) NOT NULL,
    place text NOT NULL,
    state character varying(20) NOT NULL,
    started bigint NOT NULL,
    updated bigint NOT NULL,
    checkpointed bigint DEFAULT 0 NOT NULL,
    entities bigint DEFAULT 0 NOT NULL,
    holder character varying(300) DEFAULT ''::character varying NOT NULL,
    job_token character varying(64) DEFAULT ''::character varying NOT NULL,
    job_plan text DEFAULT ''::text NOT NULL,
    result text DEFAULT ''::text NOT NULL
);

CREATE TABLE public.tablehaul_version (
    version integer NOT NULL
);

INSERT INTO public.batch_job_execution VALUES (1, 3, 1, '2027-01-05 20:37:27.852735', '2027-01-05 20:37:27.877757', '2027-01-05 20:37:28.217604', 'COMPLETED', 'COMPLETED', '', '2027-01-05 20:37:28.21902');
INSERT INTO public.batch_job_execution VALUES (2, 3, 2, '2027-01-05 20:37:31.525586', '2027-01-05 20:37:31.537663', '2027-01-05 20:37:31.607559', 'FAILED', 'FAILED', 'org.springframework.batch.core.step.FatalStepExecutionException: Unable to process chunk
	at org.springframework.batch.core.step.item.ChunkOrientedStep.processChunkSequentially(ChunkOrientedStep.java:803)
	at org.springframework.batch.core.step.item.ChunkOrientedStep.processNextChunk(ChunkOrientedStep.java:614)
	at org.springframework.batch.core.step.item.ChunkOrientedStep.lambda$doExecute$0(ChunkOrientedStep.java:460)
	at org.springframework.transaction.support.TransactionOperations.lambda$executeWithoutResult$0(TransactionOperations.java:68)
	at org.springframework.transaction.support.TransactionTemplate.execute(TransactionTemplate.java:137)
	at org.springframework.transaction.support.TransactionOperations.executeWithoutResult(TransactionOperations.java:67)
	at org.springframework.batch.core.step.item.ChunkOrientedStep.doExecute(ChunkOrientedStep.java:451)
	at org.springframework.batch.core.step.AbstractStep.execute(AbstractStep.java:252)
	at org.springframework.batch.core.job.SimpleStepHandler.handleStep(SimpleStepHandler.java:138)
	at org.springframework.batch.core.job.AbstractJob.handleStep(AbstractJob.java:397)
	at org.springframework.batch.core.job.SimpleJob.doExecute(SimpleJob.java:131)
	at org.springframework.batch.core.job.AbstractJob.execute(AbstractJob.java:293)
	at org.springframework.batch.core.launch.support.TaskExecutorJobLauncher$1.run(TaskExecutorJobLauncher.java:210)
	at org.springframework.core.task.SyncTaskExecutor.execute(SyncTaskExecutor.java:88)
	at org.springframework.batch.core.launch.support.TaskExecutorJobLauncher.launchJobExecution(TaskExecutorJobLauncher.java:201)
	at org.springframework.batch.core.launch.support.TaskExecutorJobLauncher.run(TaskExecutorJobLauncher.java:108)
	at org.springframework.batch.core.launch.support.SimpleJobOperator.start(SimpleJobOperator.java:203)
	at org.springframework.batch.core.launch.support.TaskExecutorJobOperator.start(TaskExecutorJobOperator.java:119)
	at org.tablehaul.batch.repository.Jobs.start(Jobs.java:98)
	at org.tablehaul.batch.repository.Jobs.runOrResume(Jobs.java:78)
	at org.tablehaul.batch.Attempt.runJob(Attempt.java:135)
	at org.tablehaul.batch.export.ExportJob.run(ExportJob.java:54)
	at org.tablehaul.batch.export.ExportWork.fill(ExportWork.java:143)
	at org.tablehaul.batch.export.ExportWork.export(ExportWork.java:125)
	at org.tablehaul.batch.export.ExportWork.run(ExportWork.java:102)
	at org.tablehaul.batch.export.ExportWork.run(ExportWork.java:34)
	at org.tablehaul.batch.TaskRunne', '2027-01-05 20:37:31.609329');
INSERT INTO public.batch_job_execution VALUES (3, 1, 3, '2027-01-05 20:37:32.918761', '2027-01-05 20:37:32.93331', NULL, 'STARTED', 'UNKNOWN', '', '2027-01-05 20:37:32.93348');

INSERT INTO public.batch_job_execution_context VALUES (1, 'rO0ABXNyABFqYXZhLnV0aWwuSGFzaE1hcAUH2sHDFmDRAwACRgAKbG9hZEZhY3RvckkACXRocmVzaG9sZHhwP0AAAAAAAAx3CAAAABAAAAABdAANYmF0Y2gudmVyc2lvbnQABTYuMS4weA==', NULL);
INSERT INTO public.batch_job_execution_context VALUES (2, 'rO0ABXNyABFqYXZhLnV0aWwuSGFzaE1hcAUH2sHDFmDRAwACRgAKbG9hZEZhY3RvckkACXRocmVzaG9sZHhwP0AAAAAAAAx3CAAAABAAAAABdAANYmF0Y2gudmVyc2lvbnQABTYuMS4weA==', NULL);
INSERT INTO public.batch_job_execution_context VALUES (3, 'rO0ABXNyABFqYXZhLnV0aWwuSGFzaE1hcAUH2sHDFmDRAwACRgAKbG9hZEZhY3RvckkACXRocmVzaG9sZHhwP0AAAAAAAAB3CAAAABAAAAAAeA==', NULL);

INSERT INTO public.batch_job_execution_params VALUES (1, 'token', 'java.lang.String', '4048303d-721b-47bf-8ec6-7eba30732f5d', 'Y');
INSERT INTO public.batch_job_execution_params VALUES (2, 'token', 'java.lang.String', 'bf943847-d814-43cb-b182-81da8f129d2f', 'Y');
INSERT INTO public.batch_job_execution_params VALUES (3, 'token', 'java.lang.String', 'f9180ff8-4f8a-4bd9-95ae-1d8c3e023dd6', 'Y');

INSERT INTO public.batch_job_instance VALUES (1, 0, 'tablehaul', '501e291b1c6a03edd0ed7fb203f874bd');
INSERT INTO public.batch_job_instance VALUES (2, 0, 'tablehaul', 'a668fcf16cc8196f3d62b8c50c13239d');
INSERT INTO public.batch_job_instance VALUES (3, 0, 'tablehaul', '8934ed77cfc54d5d1def837989f978d4');

INSERT INTO public.batch_step_execution VALUES (1, 4, 'load', 1, '2027-01-05 20:37:27.906424', '2027-01-05 20:37:27.918219', '2027-01-05 20:37:28.184105', 'COMPLETED', 1, 1, 0, 1, 0, 0, 0, 0, 'COMPLETED', '', '2027-01-05 20:37:28.203747');
INSERT INTO public.batch_step_execution VALUES (2, 4, 'scan', 2, '2027-01-05 20:37:31.547616', '2027-01-05 20:37:31.55159', '2027-01-05 20:37:31.597543', 'FAILED', 1, 1, 0, 1, 0, 0, 0, 1, 'FAILED', 'org.springframework.batch.core.step.FatalStepExecutionException: Unable to process chunk
	at org.springframework.batch.core.step.item.ChunkOrientedStep.processChunkSequentially(ChunkOrientedStep.java:803)
	at org.springframework.batch.core.step.item.ChunkOrientedStep.processNextChunk(ChunkOrientedStep.java:614)
	at org.springframework.batch.core.step.item.ChunkOrientedStep.lambda$doExecute$0(ChunkOrientedStep.java:460)
	at org.springframework.transaction.support.TransactionOperations.lambda$executeWithoutResult$0(TransactionOperations.java:68)
	at org.springframework.transaction.support.TransactionTemplate.execute(TransactionTemplate.java:137)
	at org.springframework.transaction.support.TransactionOperations.executeWithoutResult(TransactionOperations.java:67)
	at org.springframework.batch.core.step.item.ChunkOrientedStep.doExecute(ChunkOrientedStep.java:451)
	at org.springframework.batch.core.step.AbstractStep.execute(AbstractStep.java:252)
	at org.springframework.batch.core.job.SimpleStepHandler.handleStep(SimpleStepHandler.java:138)
	at org.springframework.batch.core.job.AbstractJob.handleStep(AbstractJob.java:397)
	at org.springframework.batch.core.job.SimpleJob.doExecute(SimpleJob.java:131)
	at org.springframework.batch.core.job.AbstractJob.execute(AbstractJob.java:293)
	at org.springframework.batch.core.launch.support.TaskExecutorJobLauncher$1.run(TaskExecutorJobLauncher.java:210)
	at org.springframework.core.task.SyncTaskExecutor.execute(SyncTaskExecutor.java:88)
	at org.springframework.batch.core.launch.support.TaskExecutorJobLauncher.launchJobExecution(TaskExecutorJobLauncher.java:201)
	at org.springframework.batch.core.launch.support.TaskExecutorJobLauncher.run(TaskExecutorJobLauncher.java:108)
	at org.springframework.batch.core.launch.support.SimpleJobOperator.start(SimpleJobOperator.java:203)
	at org.springframework.batch.core.launch.support.TaskExecutorJobOperator.start(TaskExecutorJobOperator.java:119)
	at org.tablehaul.batch.repository.Jobs.start(Jobs.java:98)
	at org.tablehaul.batch.repository.Jobs.runOrResume(Jobs.java:78)
	at org.tablehaul.batch.Attempt.runJob(Attempt.java:135)
	at org.tablehaul.batch.export.ExportJob.run(ExportJob.java:54)
	at org.tablehaul.batch.export.ExportWork.fill(ExportWork.java:143)
	at org.tablehaul.batch.export.ExportWork.export(ExportWork.java:125)
	at org.tablehaul.batch.export.ExportWork.run(ExportWork.java:102)
	at org.tablehaul.batch.export.ExportWork.run(ExportWork.java:34)
	at org.tablehaul.batch.TaskRunne', '2027-01-05 20:37:31.602118');
INSERT INTO public.batch_step_execution VALUES (3, 5, 'load', 3, '2027-01-05 20:37:32.946072', '2027-01-05 20:37:32.953036', NULL, 'STARTED', 4, 4, 0, 4, 0, 0, 0, 0, 'EXECUTING', '', '2027-01-05 20:37:33.209571');

INSERT INTO public.batch_step_execution_context VALUES (1, 'rO0ABXNyABFqYXZhLnV0aWwuSGFzaE1hcAUH2sHDFmDRAwACRgAKbG9hZEZhY3RvckkACXRocmVzaG9sZHhwP0AAAAAAAAx3CAAAABAAAAAHdAASdGFibGVoYXVsLnBvc2l0aW9udAAdeyJtb2RlIjoiV0hPTEUiLCJjdXJzb3JzIjpbXX10ABF0YWJsZWhhdWwudmVyc2lvbnNyABFqYXZhLmxhbmcuSW50ZWdlchLioKT3gYc4AgABSQAFdmFsdWV4cgAQamF2YS5sYW5nLk51bWJlcoaslR0LlOCLAgAAeHAAAAABdAAVdGFibGVoYXVsLmxvYWQuc2hhMjU2dABAODk5YmE5MWNlNTMzODgxN2M5YWJhODY1NTJmMTQzMGUzNjBiODdkOTJmYmVkNDhmNmRjODI5ZDZlNWI4NmM3ZHQAGXRhYmxlaGF1bC5wb3NpdGlvbi5zaGEyNTZ0AEBjYWU5N2Q5NDAwODhlYmJjMzllYThiMjkwNDE4OTBjYTA2MDEyMTc0NTMyMTVhMzNkMGZjNTBhMzg0NTJkMWJjdAANYmF0Y2gudmVyc2lvbnQABTYuMS4wdAAOYmF0Y2guc3RlcFR5cGV0ADpvcmcuc3ByaW5nZnJhbWV3b3JrLmJhdGNoLmNvcmUuc3RlcC5pdGVtLkNodW5rT3JpZW50ZWRTdGVwdAAOdGFibGVoYXVsLmxvYWR0AF17InRhbGx5Ijp7IndyaXR0ZW4iOjEwLCJhbHJlYWR5VGhlcmUiOjAsImtlcHQiOjAsInJlcGVhdGVkIjowLCJyZWplY3RlZCI6MH0sInJlamVjdHNCeXRlcyI6MH14', NULL);
INSERT INTO public.batch_step_execution_context VALUES (2, 'rO0ABXNyABFqYXZhLnV0aWwuSGFzaE1hcAUH2sHDFmDRAwACRgAKbG9hZEZhY3RvckkACXRocmVzaG9sZHhwP0AAAAAAAAx3CAAAABAAAAACdAANYmF0Y2gudmVyc2lvbnQABTYuMS4wdAAOYmF0Y2guc3RlcFR5cGV0ADpvcmcuc3ByaW5nZnJhbWV3b3JrLmJhdGNoLmNvcmUuc3RlcC5pdGVtLkNodW5rT3JpZW50ZWRTdGVweA==', NULL);
INSERT INTO public.batch_step_execution_context VALUES (3, 'rO0ABXNyABFqYXZhLnV0aWwuSGFzaE1hcAUH2sHDFmDRAwACRgAKbG9hZEZhY3RvckkACXRocmVzaG9sZHhwP0AAAAAAAAx3CAAAABAAAAAHdAASdGFibGVoYXVsLnBvc2l0aW9udAEceyJtb2RlIjoiV0hPTEUiLCJjdXJzb3JzIjpbeyJmcm9tIjp7InBhcnRpdGlvbktleSI6InAxNSIsInJvd0tleSI6InIxMTE5XHUwMDAwIn0sInRvIjpudWxsLCJvcGVuIjp7ImZyb20iOnsicGFydGl0aW9uS2V5IjoiIiwicm93S2V5IjoiIn0sInRvIjpudWxsLCJwYWdlU2l6ZSI6NDAsInRva2VuIjp7Im5leHRQYXJ0aXRpb25LZXkiOiIxITQhY0RFMiIsIm5leHRSb3dLZXkiOiIxITghY2pFeE1qQS0ifSwicGFydGl0aW9ucyI6WyJwMTAiLCJwMTEiLCJwMTIiLCJwMTMiLCJwMTQiLCJwMTUiXX19XX10ABF0YWJsZWhhdWwudmVyc2lvbnNyABFqYXZhLmxhbmcuSW50ZWdlchLioKT3gYc4AgABSQAFdmFsdWV4cgAQamF2YS5sYW5nLk51bWJlcoaslR0LlOCLAgAAeHAAAAABdAAVdGFibGVoYXVsLmxvYWQuc2hhMjU2dABANGExNjRkYTUyNDFkOWFhMzQ5YTY4NWFmNDIwYjA1YjlkYTIxZDRlMzQ2MDQwM2NkMzE4MzgyMWM4ZDFiZjFhYXQAGXRhYmxlaGF1bC5wb3NpdGlvbi5zaGEyNTZ0AEBhNzhlMzUyYjhhNDQ0NDNmOTA0ZmZhZGM5NWVlNjA3MTNiYjc1MDM3ZmY2MzcxNzc4ZjMxZDU2Mzk2MDYzODFmdAANYmF0Y2gudmVyc2lvbnQABTYuMS4wdAAOYmF0Y2guc3RlcFR5cGV0ADpvcmcuc3ByaW5nZnJhbWV3b3JrLmJhdGNoLmNvcmUuc3RlcC5pdGVtLkNodW5rT3JpZW50ZWRTdGVwdAAOdGFibGVoYXVsLmxvYWR0AF57InRhbGx5Ijp7IndyaXR0ZW4iOjEyMCwiYWxyZWFkeVRoZXJlIjowLCJrZXB0IjowLCJyZXBlYXRlZCI6MCwicmVqZWN0ZWQiOjB9LCJyZWplY3RzQnl0ZXMiOjB9eA==', NULL);

INSERT INTO public.tablehaul_task VALUES ('91b15525a14f0670821472794b7b9560c06b8a915f4bdffc929855d14adbfdad', '20270105T203732Z', '91b15525a14f0670821472794b7b9560c06b8a915f4bdffc929855d14adbfdad', '["copy","--retry-for=300s","--request-timeout=40s","--max-rate=16000","--concurrency=1","--checkpoint-every=0s","--metrics-name=default","--on-conflict=FAIL","--rejects=/dev/null","--max-rejects=10000","--filter=","--page-size=40","--","Invoices","Copied"]', 'Copied', 'http://127.0.0.1:35221/simaccount/Invoices', 'RUNNING', 1799181452375, 1799181456706, 1799181453203, 120, 'process 10155 on backup-host', 'f9180ff8-4f8a-4bd9-95ae-1d8c3e023dd6', '{"resolvedFilter":"","rejectsFile":"/dev/null/Copied-20270105T203732Z.rejects.jsonl"}', '');
INSERT INTO public.tablehaul_task VALUES ('7c701c2f1133562c4658c3bfd1bbc394b05d6e9ff047e0c282e71c1be6bc0103', '20270105T203730Z', '7c701c2f1133562c4658c3bfd1bbc394b05d6e9ff047e0c282e71c1be6bc0103', '["export","--retry-for=300s","--request-timeout=40s","--max-rate=16000","--checkpoint-every=60s","--metrics-name=default","--all=false","--to=s3://bucket/backups","--changes=false","--filter=","--page-size=1000","--format=PARQUET","--csv-no-types=false","--csv-raw=false","--","Missing"]', 'Missing', 's3://bucket/backups', 'FAILED', 1799181450473, 1799181451794, 0, 0, 'process 10082 on backup-host', '', '', 'account simaccount has no table Missing. `tablehaul tables` lists its tables.');
INSERT INTO public.tablehaul_task VALUES ('564f1d1aa125a6bc8a25670680a9a04eb789998820af9a05373bc54be6702618', 'spare', '564f1d1aa125a6bc8a25670680a9a04eb789998820af9a05373bc54be6702618', '["copy","--retry-for=300s","--request-timeout=40s","--max-rate=16000","--checkpoint-every=60s","--metrics-name=default","--on-conflict=FAIL","--rejects=/dev/null","--max-rejects=10000","--filter=","--page-size=1000","--","Types","Spare"]', 'Spare', 'http://127.0.0.1:35221/simaccount/Types', 'DONE', 1799181446855, 1799181448275, 1799181448094, 10, 'process 10023 on backup-host', '', '', '{"source":"http://127.0.0.1:35221/simaccount/Types","entities":10,"counts":{"written":10,"alreadyThere":0,"kept":0,"repeated":0,"rejected":0},"rejectsFile":null}');

INSERT INTO public.tablehaul_version VALUES (1);

SELECT pg_catalog.setval('public.batch_job_execution_seq', 3, true);

SELECT pg_catalog.setval('public.batch_job_instance_seq', 3, true);

SELECT pg_catalog.setval('public.batch_step_execution_seq', 3, true);

ALTER TABLE ONLY public.batch_job_execution_context
    ADD CONSTRAINT batch_job_execution_context_pkey PRIMARY KEY (job_execution_id);

ALTER TABLE ONLY public.batch_job_execution
    ADD CONSTRAINT batch_job_execution_pkey PRIMARY KEY (job_execution_id);

ALTER TABLE ONLY public.batch_job_instance
    ADD CONSTRAINT batch_job_instance_pkey PRIMARY KEY (job_instance_id);

ALTER TABLE ONLY public.batch_step_execution_context
    ADD CONSTRAINT batch_step_execution_context_pkey PRIMARY KEY (step_execution_id);

ALTER TABLE ONLY public.batch_step_execution
    ADD CONSTRAINT batch_step_execution_pkey PRIMARY KEY (step_execution_id);

ALTER TABLE ONLY public.batch_job_instance
    ADD CONSTRAINT job_inst_un UNIQUE (job_name, job_key);

ALTER TABLE ONLY public.tablehaul_task
    ADD CONSTRAINT tablehaul_task_pkey PRIMARY KEY (work_id, run_id);

CREATE INDEX tablehaul_execution_by_instance ON public.batch_job_execution USING btree (job_instance_id);

CREATE INDEX tablehaul_params_by_execution ON public.batch_job_execution_params USING btree (job_execution_id);

CREATE INDEX tablehaul_step_by_execution ON public.batch_step_execution USING btree (job_execution_id);

CREATE INDEX tablehaul_task_by_command ON public.tablehaul_task USING btree (command_id, started);

CREATE INDEX tablehaul_task_by_run ON public.tablehaul_task USING btree (run_id);

ALTER TABLE ONLY public.batch_job_execution_context
    ADD CONSTRAINT job_exec_ctx_fk FOREIGN KEY (job_execution_id) REFERENCES public.batch_job_execution(job_execution_id);

ALTER TABLE ONLY public.batch_job_execution_params
    ADD CONSTRAINT job_exec_params_fk FOREIGN KEY (job_execution_id) REFERENCES public.batch_job_execution(job_execution_id);

ALTER TABLE ONLY public.batch_step_execution
    ADD CONSTRAINT job_exec_step_fk FOREIGN KEY (job_execution_id) REFERENCES public.batch_job_execution(job_execution_id);

ALTER TABLE ONLY public.batch_job_execution
    ADD CONSTRAINT job_inst_exec_fk FOREIGN KEY (job_instance_id) REFERENCES public.batch_job_instance(job_instance_id);

ALTER TABLE ONLY public.batch_step_execution_context
    ADD CONSTRAINT step_exec_ctx_fk FOREIGN KEY (step_execution_id) REFERENCES public.batch_step_execution(step_execution_id);

