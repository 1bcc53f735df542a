BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
CREATE TABLE datasets (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	kept BOOLEAN NOT NULL, 
	resource TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "datasets" VALUES('06643ed105d2d6271a68367175fdd7ee','ann','84d2d831728a1ac898ff13c14e99800e999ad36307f45625eae1f461b5c993c7',0,'{"rows":48,"features":3,"task":"classification","target":"label","classes":{"AD":16,"Control":32},"groups":null,"missing_cells":0,"imputed_cells":0,"dropped_rows":0,"categorical":[],"categorical_features":0,"ignored":[{"index":0,"name":"patient_id","reason":"named like an ID"}],"ignored_columns":1,"read":{"format":"text","compression":null,"encoding":"ascii","separator":",","decimal":".","header":true,"sheet":null,"transposed":false},"notes":[],"id":"06643ed105d2d6271a68367175fdd7ee","name":"visits.csv","spec":{"target":"label","task":"classification","groups":null,"ignore":[],"read":{"header":null,"separator":null,"decimal":null,"encoding":null,"sheet":null,"transpose":false,"categorical":[]}},"created_at":"2027-01-04T13:53:37.840163Z"}');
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
	report TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(study_id) REFERENCES studies (id)
);
INSERT INTO "jobs" VALUES('06643ed1060b1f6d60d72f313b11d044','ann','running','06643ed105d2d6271a68367175fdd7ee',NULL,NULL,NULL,NULL,NULL,3,2,1799070817.939,1.79907081795300102236e+09,NULL,'{"dataset": "06643ed105d2d6271a68367175fdd7ee", "target": "label", "task": "classification", "groups": null, "ignore": [], "read": {"header": null, "separator": null, "decimal": null, "encoding": null, "sheet": null, "transpose": false, "categorical": []}, "max_features": null, "require": [], "fitness": {"model": {"name": "knn"}, "k": 5, "cv": 5, "scoring": "balanced_accuracy", "error_weight": 0.99, "scale": "standard", "resplit": false}, "runs": 1, "budget": {"evaluations": null, "seconds": null}, "seed": 0, "max_rows": 3000, "positive_class": null, "validation": {"folds": 2, "repeats": 1, "model": null, "max_rows": 20000}, "preset": null, "optimizer": {"name": "ibgwo4", "population": 10, "iterations": 3, "transfer": "v2", "bars": true, "particle_step": "velocity"}}','{"rows":48,"features":3,"task":"classification","target":"label","classes":{"AD":16,"Control":32},"groups":null,"missing_cells":0,"imputed_cells":0,"dropped_rows":0,"categorical":[],"categorical_features":0,"ignored":[{"index":0,"name":"patient_id","reason":"named like an ID"}],"ignored_columns":1,"read":{"format":"text","compression":null,"encoding":"ascii","separator":",","decimal":".","header":true,"sheet":null,"transposed":false},"notes":[],"id":"06643ed105d2d6271a68367175fdd7ee","name":"visits.csv","spec":{"target":"label","task":"classification","groups":null,"ignore":[],"read":{"header":null,"separator":null,"decimal":null,"encoding":null,"sheet":null,"transpose":false,"categorical":[]}},"created_at":"2027-01-04T13:53:37.840163Z"}',NULL,NULL);
CREATE TABLE leftovers (
	id TEXT NOT NULL, 
	due DOUBLE NOT NULL, 
	PRIMARY KEY (id)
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
INSERT INTO "searches" VALUES('06643ed1060b1f6d60d72f313b11d044',0,'done',1,1,0,0.0,1.79907083295199513427e+09,'w','{"search":0,"indices":[1,2],"size":2,"fitness":0.06854166666666667,"papers_fitness":0.06854166666666667,"score":0.9375,"evaluations":70,"cache_hits":63,"stopped_by":"iterations","seconds":0.000937098999884256,"curve":{"fitness":[0.06854166666666667,0.06854166666666667,0.06854166666666667],"size":[2,2,2]},"ranking":[1,2],"notes":[],"trial":null,"profile":{"columns":["AD","Control"],"means":[[1.158,-0.579],[-0.306,0.153]]}}');
INSERT INTO "searches" VALUES('06643ed1060b1f6d60d72f313b11d044',1,'done',1,1,0,0.0,1.79907083295400667191e+09,'w','{"search":1,"indices":[1],"size":1,"fitness":0.06520833333333334,"papers_fitness":0.06520833333333334,"score":0.9375,"evaluations":70,"cache_hits":63,"stopped_by":"iterations","seconds":4.228970220999827,"curve":{"fitness":[0.06520833333333334,0.06520833333333334,0.06520833333333334],"size":[1,1,1]},"ranking":[1],"notes":[],"trial":{"selected":{"actual":[8.0,16.0],"predicted":[6.0,18.0],"hits":[6.0,16.0]},"all_features":{"actual":[8.0,16.0],"predicted":[6.0,18.0],"hits":[6.0,16.0]},"f_test":{"actual":[8.0,16.0],"predicted":[6.0,18.0],"hits":[6.0,16.0]},"by_size":{},"confusion":[[6,2],[0,16]]},"profile":null}');
INSERT INTO "searches" VALUES('06643ed1060b1f6d60d72f313b11d044',2,'running',1,1,0,0.0,1.79907083295400667191e+09,'w','{"search":2,"indices":[1,2,3],"size":3,"fitness":0.07187500000000001,"papers_fitness":0.07187500000000001,"score":0.9375,"evaluations":70,"cache_hits":63,"stopped_by":"iterations","seconds":0.0007284870000603405,"curve":{"fitness":[0.07187500000000001,0.07187500000000001,0.07187500000000001],"size":[3,3,3]},"ranking":[1,2,3],"notes":[],"trial":{"selected":{"actual":[8.0,16.0],"predicted":[6.0,18.0],"hits":[5.0,15.0]},"all_features":{"actual":[8.0,16.0],"predicted":[6.0,18.0],"hits":[5.0,15.0]},"f_test":{"actual":[8.0,16.0],"predicted":[6.0,18.0],"hits":[5.0,15.0]},"by_size":{"1":{"actual":[8.0,16.0],"predicted":[7.0,17.0],"hits":[7.0,16.0]},"2":{"actual":[8.0,16.0],"predicted":[5.0,19.0],"hits":[5.0,16.0]}},"confusion":[[5,3],[1,15]]},"profile":null}');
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
COMMIT;
