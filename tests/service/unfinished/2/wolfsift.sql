BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('2');
CREATE TABLE datasets (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	kept BOOLEAN NOT NULL, 
	resource TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "datasets" VALUES('066441b03bb5f5736966e44fca35f3be','ann','ecfd39f4d0ef2eb9db44cc8912ff257e3e347dcd4d8f2f186d8cecad0afc4cc0',0,'{"rows":24,"features":4,"task":"classification","target":"label","classes":{"a":12,"b":12},"groups":null,"design":{"groups_from":null,"groups_column":null,"time_from":null,"time_column":null,"adjust":[],"reason":"Rows are taken to be independent, and are dealt into stratified folds."},"missing_cells":0,"imputed_cells":0,"dropped_rows":0,"categorical":[],"categorical_features":0,"ignored":[],"ignored_columns":0,"read":{"format":"text","compression":null,"encoding":"ascii","separator":",","decimal":".","header":true,"sheet":null,"transposed":false,"first_index":null},"notes":[],"id":"066441b03bb5f5736966e44fca35f3be","name":"ann.csv","spec":{"target":"label","task":"classification","groups":null,"time":null,"adjust":[],"ignore":[],"read":{"header":null,"separator":null,"decimal":null,"encoding":null,"sheet":null,"transpose":false,"categorical":[],"missing":[]}},"created_at":"2027-01-04T17:19:12.631413Z"}');
INSERT INTO "datasets" VALUES('066441b060db1d8e6fd9ba78b85e9391','bob','5586a4b1818760706def51f3c6008b88c7f9a658d94d454c935a0f4a99d9de36',0,'{"rows":24,"features":4,"task":"classification","target":"label","classes":{"a":12,"b":12},"groups":null,"design":{"groups_from":null,"groups_column":null,"time_from":null,"time_column":null,"adjust":[],"reason":"Rows are taken to be independent, and are dealt into stratified folds."},"missing_cells":0,"imputed_cells":0,"dropped_rows":0,"categorical":[],"categorical_features":0,"ignored":[],"ignored_columns":0,"read":{"format":"text","compression":null,"encoding":"ascii","separator":",","decimal":".","header":true,"sheet":null,"transposed":false,"first_index":null},"notes":[],"id":"066441b060db1d8e6fd9ba78b85e9391","name":"bob.csv","spec":{"target":"label","task":"classification","groups":null,"time":null,"adjust":[],"ignore":[],"read":{"header":null,"separator":null,"decimal":null,"encoding":null,"sheet":null,"transpose":false,"categorical":[],"missing":[]}},"created_at":"2027-01-04T17:19:15.053838Z"}');
CREATE TABLE jobs (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	status TEXT NOT NULL, 
	dataset_id TEXT NOT NULL, 
	idempotency_key TEXT, 
	fingerprint TEXT, 
	label TEXT, 
	error TEXT, 
	study_id TEXT, 
	searches INTEGER NOT NULL, 
	done INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	spec TEXT NOT NULL, 
	dataset TEXT NOT NULL, 
	result TEXT, 
	report TEXT, format INTEGER DEFAULT '1' NOT NULL, file_name TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(study_id) REFERENCES studies (id)
);
INSERT INTO "jobs" VALUES('066441b03c6c00a54683d1735452e077','ann','running','066441b03bb5f5736966e44fca35f3be',NULL,NULL,NULL,NULL,NULL,4,2,1.7990831526669859886e+09,1.79908315283499956127e+09,NULL,'{"dataset": "066441b03bb5f5736966e44fca35f3be", "target": "label", "task": "classification", "groups": false, "time": false, "adjust": [], "ignore": [], "read": {"header": null, "separator": null, "decimal": null, "encoding": null, "sheet": null, "transpose": false, "categorical": [], "missing": []}, "max_features": null, "min_features": 1, "require": [], "fitness": {"model": {"name": "knn"}, "k": 5, "cv": 5, "scoring": "balanced_accuracy", "error_weight": 0.99, "scale": "robust", "blanks": null, "decision": null, "resplit": false}, "runs": 1, "budget": {"evaluations": null, "seconds": null}, "seed": 0, "max_rows": 3000, "positive_class": "b", "validation": {"folds": 3, "repeats": 1, "model": null, "max_rows": 20000}, "preset": null, "optimizer": {"name": "ibgwo4", "population": 10, "iterations": 3, "transfer": "v2", "bars": true, "particle_step": "velocity"}}','{"rows":24,"features":4,"task":"classification","target":"label","classes":{"a":12,"b":12},"groups":null,"design":{"groups_from":null,"groups_column":null,"time_from":null,"time_column":null,"adjust":[],"reason":"Rows are taken to be independent, and are dealt into stratified folds."},"missing_cells":0,"imputed_cells":0,"dropped_rows":0,"categorical":[],"categorical_features":0,"ignored":[],"ignored_columns":0,"read":{"format":"text","compression":null,"encoding":"ascii","separator":",","decimal":".","header":true,"sheet":null,"transposed":false,"first_index":null},"notes":[],"id":"066441b03bb5f5736966e44fca35f3be","name":"ann.csv","spec":{"target":"label","task":"classification","groups":null,"time":null,"adjust":[],"ignore":[],"read":{"header":null,"separator":null,"decimal":null,"encoding":null,"sheet":null,"transpose":false,"categorical":[],"missing":[]}},"created_at":"2027-01-04T17:19:12.631413Z"}',NULL,NULL,2,'ann.csv');
INSERT INTO "jobs" VALUES('066441b05faca4e63d5cc0ea2aecac5e','ann','queued','066441b03bb5f5736966e44fca35f3be','again','3d0a46dc97b1aa727f2640836b3637945fe4c707196ecc364c49494e40ed9dd2',NULL,NULL,NULL,4,0,1.79908315499298429489e+09,NULL,NULL,'{"dataset": "066441b03bb5f5736966e44fca35f3be", "target": "label", "task": "classification", "groups": false, "time": false, "adjust": [], "ignore": [], "read": {"header": null, "separator": null, "decimal": null, "encoding": null, "sheet": null, "transpose": false, "categorical": [], "missing": []}, "max_features": null, "min_features": 1, "require": [], "fitness": {"model": {"name": "knn"}, "k": 5, "cv": 5, "scoring": "balanced_accuracy", "error_weight": 0.99, "scale": "robust", "blanks": null, "decision": null, "resplit": false}, "runs": 1, "budget": {"evaluations": null, "seconds": null}, "seed": 1, "max_rows": 3000, "positive_class": "b", "validation": {"folds": 3, "repeats": 1, "model": null, "max_rows": 20000}, "preset": null, "optimizer": {"name": "ibgwo4", "population": 10, "iterations": 3, "transfer": "v2", "bars": true, "particle_step": "velocity"}}','{"rows":24,"features":4,"task":"classification","target":"label","classes":{"a":12,"b":12},"groups":null,"design":{"groups_from":null,"groups_column":null,"time_from":null,"time_column":null,"adjust":[],"reason":"Rows are taken to be independent, and are dealt into stratified folds."},"missing_cells":0,"imputed_cells":0,"dropped_rows":0,"categorical":[],"categorical_features":0,"ignored":[],"ignored_columns":0,"read":{"format":"text","compression":null,"encoding":"ascii","separator":",","decimal":".","header":true,"sheet":null,"transposed":false,"first_index":null},"notes":[],"id":"066441b03bb5f5736966e44fca35f3be","name":"ann.csv","spec":{"target":"label","task":"classification","groups":null,"time":null,"adjust":[],"ignore":[],"read":{"header":null,"separator":null,"decimal":null,"encoding":null,"sheet":null,"transpose":false,"categorical":[],"missing":[]}},"created_at":"2027-01-04T17:19:12.631413Z"}',NULL,NULL,2,'ann.csv');
INSERT INTO "jobs" VALUES('066441b0613d59c24594501a7254a3dc','bob','queued','066441b060db1d8e6fd9ba78b85e9391',NULL,NULL,NULL,NULL,NULL,4,0,1.79908315507799673078e+09,NULL,NULL,'{"dataset": "066441b060db1d8e6fd9ba78b85e9391", "target": "label", "task": "classification", "groups": false, "time": false, "adjust": [], "ignore": [], "read": {"header": null, "separator": null, "decimal": null, "encoding": null, "sheet": null, "transpose": false, "categorical": [], "missing": []}, "max_features": null, "min_features": 1, "require": [], "fitness": {"model": {"name": "knn"}, "k": 5, "cv": 5, "scoring": "balanced_accuracy", "error_weight": 0.99, "scale": "robust", "blanks": null, "decision": null, "resplit": false}, "runs": 1, "budget": {"evaluations": null, "seconds": null}, "seed": 0, "max_rows": 3000, "positive_class": "b", "validation": {"folds": 3, "repeats": 1, "model": null, "max_rows": 20000}, "preset": null, "optimizer": {"name": "ibgwo4", "population": 10, "iterations": 3, "transfer": "v2", "bars": true, "particle_step": "velocity"}}','{"rows":24,"features":4,"task":"classification","target":"label","classes":{"a":12,"b":12},"groups":null,"design":{"groups_from":null,"groups_column":null,"time_from":null,"time_column":null,"adjust":[],"reason":"Rows are taken to be independent, and are dealt into stratified folds."},"missing_cells":0,"imputed_cells":0,"dropped_rows":0,"categorical":[],"categorical_features":0,"ignored":[],"ignored_columns":0,"read":{"format":"text","compression":null,"encoding":"ascii","separator":",","decimal":".","header":true,"sheet":null,"transposed":false,"first_index":null},"notes":[],"id":"066441b060db1d8e6fd9ba78b85e9391","name":"bob.csv","spec":{"target":"label","task":"classification","groups":null,"time":null,"adjust":[],"ignore":[],"read":{"header":null,"separator":null,"decimal":null,"encoding":null,"sheet":null,"transpose":false,"categorical":[],"missing":[]}},"created_at":"2027-01-04T17:19:15.053838Z"}',NULL,NULL,2,'bob.csv');
CREATE TABLE leftovers (
	id TEXT NOT NULL, 
	due DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE models (
	job_id TEXT NOT NULL, 
	dataset_id TEXT NOT NULL, 
	file TEXT NOT NULL, 
	holds_rows BOOLEAN NOT NULL, 
	PRIMARY KEY (job_id)
);
CREATE TABLE searches (
	job_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	turn BIGINT NOT NULL, 
	attempt INTEGER DEFAULT '0' NOT NULL, 
	failures INTEGER DEFAULT '0' NOT NULL, 
	progress DOUBLE DEFAULT '0' NOT NULL, 
	lease_until DOUBLE, 
	worker TEXT, 
	outcome TEXT, 
	PRIMARY KEY (job_id, number), 
	FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "searches" VALUES('066441b03c6c00a54683d1735452e077',0,'done',1,1,0,0.0,1.79908316778599548335e+09,'worker','{"search":0,"indices":[0,3],"size":2,"fitness":0.08749999999999993,"papers_fitness":0.08749999999999993,"score":0.9166666666666667,"evaluations":70,"cache_hits":56,"stopped_by":"iterations","seconds":2.0435891180004546,"curve":{"fitness":[0.08749999999999993,0.08749999999999993,0.08749999999999993],"size":[2,2,2]},"model":{"name":"knn","parameters":{"k":5},"calibration":null},"ranking":[0,3],"notes":[],"trial":null,"profile":{"columns":["a","b"],"means":[[-0.772,0.772],[-0.364,0.364]]}}');
INSERT INTO "searches" VALUES('066441b03c6c00a54683d1735452e077',1,'done',1,1,0,0.0,1.79908316990201711657e+09,'worker','{"search":1,"indices":[0],"size":1,"fitness":0.064375,"papers_fitness":0.064375,"score":0.9375,"evaluations":70,"cache_hits":57,"stopped_by":"iterations","seconds":0.016875802999493317,"curve":{"fitness":[0.064375,0.064375,0.064375],"size":[1,1,1]},"model":{"name":"knn","parameters":{"k":5},"calibration":null},"ranking":[0],"notes":[],"trial":{"repeat":0,"fold":0,"rows":{"dtype":"<u4","shape":[8],"data":"eAFjYmBgYAZidiDmBGIBIBYCYhEgFgViAATcAGE="},"baselines":["all_features","f_test"],"sizes":[],"values":{"dtype":"|u1","shape":[3,8],"data":"eAFjYGBkZAADMA1kQ/gAAHIACA=="},"grades":{"dtype":"<f4","shape":[3,1,8],"data":"eAFjYGjYzwDEs2ZK2oMwlA0WO3fGZx+MD2TbAdkgNSC1YHkQHyQPVYNVPwD/bCXE"},"graded":[1],"pooled":false,"probabilities":{"dtype":"<f4","shape":[8,2],"data":"eAHLWJ1rf2jJJNsMKG3TUW73UdbJHkbDxJNdwuyL36nZwfivZ2jba59bYQcAqSkcrg=="},"likeliest":null,"absences":{"indices":[0],"rows":{"dtype":"<u4","shape":[8],"data":"eAFjYmBgYAZidiDmBGIBIBYCYhEgFgViAATcAGE="},"values":{"dtype":"|u1","shape":[2,8],"data":"eAFjYGBkZEACAAArAAM="},"grades":{"dtype":"<f4","shape":[2,0,8],"data":"eAEDAAAAAAE="},"graded":[]}},"profile":null}');
INSERT INTO "searches" VALUES('066441b03c6c00a54683d1735452e077',2,'running',1,1,0,0.0,1.79908316997198247906e+09,'worker',NULL);
INSERT INTO "searches" VALUES('066441b03c6c00a54683d1735452e077',3,'queued',1,0,0,0.0,NULL,NULL,NULL);
INSERT INTO "searches" VALUES('066441b05faca4e63d5cc0ea2aecac5e',0,'queued',2,0,0,0.0,NULL,NULL,NULL);
INSERT INTO "searches" VALUES('066441b05faca4e63d5cc0ea2aecac5e',1,'queued',2,0,0,0.0,NULL,NULL,NULL);
INSERT INTO "searches" VALUES('066441b05faca4e63d5cc0ea2aecac5e',2,'queued',2,0,0,0.0,NULL,NULL,NULL);
INSERT INTO "searches" VALUES('066441b05faca4e63d5cc0ea2aecac5e',3,'queued',2,0,0,0.0,NULL,NULL,NULL);
INSERT INTO "searches" VALUES('066441b0613d59c24594501a7254a3dc',0,'queued',2,0,0,0.0,NULL,NULL,NULL);
INSERT INTO "searches" VALUES('066441b0613d59c24594501a7254a3dc',1,'queued',2,0,0,0.0,NULL,NULL,NULL);
INSERT INTO "searches" VALUES('066441b0613d59c24594501a7254a3dc',2,'queued',2,0,0,0.0,NULL,NULL,NULL);
INSERT INTO "searches" VALUES('066441b0613d59c24594501a7254a3dc',3,'queued',2,0,0,0.0,NULL,NULL,NULL);
CREATE TABLE studies (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	idempotency_key TEXT, 
	fingerprint TEXT, 
	report TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE tallies (
	name TEXT NOT NULL, 
	bucket INTEGER NOT NULL, 
	events BIGINT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	PRIMARY KEY (name, bucket)
);
CREATE INDEX datasets_by_owner ON datasets (owner, id);
CREATE UNIQUE INDEX datasets_by_digest ON datasets (owner, digest);
CREATE INDEX studies_by_owner ON studies (owner, id);
CREATE UNIQUE INDEX studies_by_key ON studies (owner, idempotency_key);
CREATE INDEX jobs_by_owner ON jobs (owner, id);
CREATE INDEX jobs_by_owner_and_status ON jobs (owner, status, id);
CREATE UNIQUE INDEX jobs_by_key ON jobs (owner, idempotency_key);
CREATE INDEX jobs_by_status ON jobs (status, finished_at);
CREATE INDEX jobs_by_dataset ON jobs (dataset_id, status);
CREATE INDEX jobs_by_study ON jobs (study_id, status);
CREATE INDEX searches_by_turn ON searches (state, turn, job_id, number);
CREATE INDEX models_by_dataset ON models (dataset_id);
COMMIT;
