BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0009');
CREATE TABLE allowance (
	id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	turn_id INTEGER, 
	wait_id VARCHAR, 
	request TEXT NOT NULL, 
	granted_by TEXT NOT NULL, 
	created_at FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "allowance" VALUES('kjc0m2syvfg4','vqp68t0ks7ag',1,NULL,'run echo built','chat:ada',1791907920.0);
INSERT INTO "allowance" VALUES('kg406jkcnwjh','vqp68t0ks7ag',NULL,'ca5sj67vc6t1','run echo built','chat:ada',1791907920.0);
CREATE TABLE ask (
	id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	kind TEXT NOT NULL, 
	person_id TEXT NOT NULL, 
	text TEXT NOT NULL, 
	options JSON NOT NULL, 
	turn_id INTEGER, 
	call JSON NOT NULL, 
	request TEXT NOT NULL, 
	message_number INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	answer TEXT NOT NULL, 
	answered_by TEXT, 
	expires_at FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "ask" VALUES('aqg18mfdpe54','vqp68t0ks7ag','approval','chat:ada','echo built','["Approve","Reject","Keep allowing"]',1,'{}','',2,'answered','Keep allowing','chat:ada',1791908220.0);
CREATE TABLE audit_entry (
	id INTEGER NOT NULL, 
	at FLOAT NOT NULL, 
	action VARCHAR NOT NULL, 
	actor VARCHAR NOT NULL, 
	person_id TEXT NOT NULL, 
	person_name TEXT NOT NULL, 
	agent_id VARCHAR, 
	conversation_id VARCHAR, 
	place TEXT NOT NULL, 
	subject_id TEXT, 
	detail TEXT NOT NULL, 
	approval TEXT NOT NULL, 
	approver_id TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "audit_entry" VALUES(1,1791907920.0,'allow','person','chat:ada','Ada',NULL,'vqp68t0ks7ag','chat:channel','aqg18mfdpe54','echo built','',NULL);
INSERT INTO "audit_entry" VALUES(2,1791907920.0,'run','agent','chat:ada','Ada','assistant','vqp68t0ks7ag','chat:channel','jvpsbhaxb81w','echo built','approved for the whole wait by Ada','chat:ada');
INSERT INTO "audit_entry" VALUES(3,1791907920.0,'expect','person','chat:ada','Ada',NULL,'vqp68t0ks7ag','chat:channel','cwy9cx8h5gza','the export','',NULL);
INSERT INTO "audit_entry" VALUES(4,1791907920.0,'stop','person','chat:ada','Ada',NULL,'vqp68t0ks7ag','chat:channel','cwy9cx8h5gza','the export','',NULL);
INSERT INTO "audit_entry" VALUES(5,1791907920.0,'link','person','web:owner','Owner',NULL,NULL,'','dtpg1kmpw2e7','a sign-in link','',NULL);
INSERT INTO "audit_entry" VALUES(6,1791907920.0,'settings','person','web:owner','Owner',NULL,NULL,'',NULL,'everywhere: steer True','',NULL);
CREATE TABLE callback (
	wait_id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	every FLOAT, 
	grace FLOAT, 
	started_at FLOAT, 
	reported_at FLOAT, 
	output TEXT NOT NULL, 
	overdue BOOLEAN NOT NULL, 
	PRIMARY KEY (wait_id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "callback" VALUES('cwy9cx8h5gza','vqp68t0ks7ag','f67436e5-8173-4576-9565-60793064beee',NULL,NULL,NULL,NULL,'',0);
CREATE TABLE charge (
	id INTEGER NOT NULL, 
	at FLOAT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	turn_id INTEGER NOT NULL, 
	person_id TEXT NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	subject_id VARCHAR, 
	automatic BOOLEAN NOT NULL, 
	model TEXT NOT NULL, 
	tokens_in INTEGER NOT NULL, 
	tokens_out INTEGER NOT NULL, 
	tokens_cached INTEGER NOT NULL, 
	tokens_cache_written INTEGER NOT NULL, 
	cost FLOAT, 
	PRIMARY KEY (id)
);
INSERT INTO "charge" VALUES(1,1791907920.0,'vqp68t0ks7ag',1,'chat:ada','assistant',NULL,0,'scripted',100,10,0,0,NULL);
INSERT INTO "charge" VALUES(2,1791907920.0,'vqp68t0ks7ag',2,'chat:ada','assistant','ca5sj67vc6t1',1,'scripted',100,10,0,0,NULL);
INSERT INTO "charge" VALUES(3,1791907920.0,'v63r4k965xtb',3,'chat:ada','assistant',NULL,0,'scripted',100,10,0,0,NULL);
CREATE TABLE conversation (
	id TEXT NOT NULL, 
	platform VARCHAR NOT NULL, 
	address TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	direct BOOLEAN NOT NULL, 
	title TEXT NOT NULL, 
	lead VARCHAR, 
	listed BOOLEAN NOT NULL, 
	archived BOOLEAN NOT NULL, 
	gone TEXT, 
	closed TEXT, 
	closed_at FLOAT, 
	last_message INTEGER NOT NULL, 
	unread JSON, 
	voices JSON, 
	automatic_turns INTEGER NOT NULL, 
	extra_turns INTEGER NOT NULL, 
	check_ins_used INTEGER NOT NULL, 
	told JSON NOT NULL, 
	asked_at FLOAT, 
	awaiting_answer BOOLEAN NOT NULL, 
	possibly_stuck BOOLEAN NOT NULL, 
	preferences JSON NOT NULL, 
	nudge_author_id TEXT, 
	created_at FLOAT NOT NULL, 
	updated_at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "conversation" VALUES('vqp68t0ks7ag','chat','other','channel',0,'build it',NULL,1,0,NULL,NULL,NULL,8,NULL,'["chat:ada"]',0,0,0,'[]',NULL,0,0,'{}',NULL,1791907920.0,1791907920.0);
INSERT INTO "conversation" VALUES('v63r4k965xtb','chat','thread','channel',0,'deploy it',NULL,1,0,NULL,NULL,NULL,4,NULL,'["chat:ada","chat:ben"]',0,0,0,'[]',NULL,0,0,'{}',NULL,1791907920.0,1791907920.0);
INSERT INTO "conversation" VALUES('v13d46t3mj0c','chat','eve','eve',1,'',NULL,0,0,NULL,NULL,NULL,1,NULL,NULL,0,0,0,'[]',NULL,0,0,'{}',NULL,1791907920.0,1791907920.0);
CREATE TABLE device (
	id TEXT NOT NULL, 
	secret_hash VARCHAR NOT NULL, 
	name TEXT NOT NULL, 
	link_expires_at FLOAT, 
	made_by TEXT, 
	push JSON NOT NULL, 
	created_at FLOAT NOT NULL, 
	seen_at FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (secret_hash)
);
INSERT INTO "device" VALUES('dtpg1kmpw2e7','f2f9aeab44d4204025641753802182178a5f666e795632d26298b2c38ed97f37','',1791911520.0,NULL,'{}',1791907920.0,1791907920.0);
CREATE TABLE duration (
	id INTEGER NOT NULL, 
	series VARCHAR NOT NULL, 
	seconds FLOAT NOT NULL, 
	subject_id VARCHAR, 
	ended_at FLOAT, 
	PRIMARY KEY (id)
);
INSERT INTO "duration" VALUES(1,'c20acd83fee2c29e758e9f0599d7671e',6.63052248151707649239e+06,'jvpsbhaxb81w',1.79853844248151707651e+09);
CREATE TABLE event (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	type VARCHAR NOT NULL, 
	conversation_id VARCHAR, 
	payload JSON NOT NULL, 
	snapshot_of VARCHAR, 
	at FLOAT NOT NULL
);
INSERT INTO "event" VALUES(1,'chat.conversation.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(2,'chat.conversation.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(3,'chat.message.created','vqp68t0ks7ag','{"id":1,"conversation_id":"vqp68t0ks7ag","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"build it","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(4,'chat.turn.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"agent_id":"assistant","status":"queued"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(5,'chat.turn.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"agent_id":"assistant","status":"running"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(6,'message_start','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"agent_id":"assistant","cause":"person"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(7,'tool_start','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"agent_id":"assistant","call_id":"call-0","name":"start_job","input":{"command":"echo built"}}',NULL,1791907920.0);
INSERT INTO "event" VALUES(8,'chat.message.created','vqp68t0ks7ag','{"id":2,"conversation_id":"vqp68t0ks7ag","kind":"ask","author_id":null,"author_name":"","text":"May I run this for Ada?\n\n```sh\necho built\n```","glance":null,"label":"For an operator, within 5 min. Keep allowing covers every look of this wait.","state":null,"card":"","buttons":[{"label":"Approve","action":"answer:aqg18mfdpe54:0"},{"label":"Reject","action":"answer:aqg18mfdpe54:1"},{"label":"Keep allowing","action":"answer:aqg18mfdpe54:2"}],"pings":["chat:ada"],"files":[],"turn_id":1,"subject_id":"aqg18mfdpe54","deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(9,'chat.ask.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","ask_id":"aqg18mfdpe54","kind":"approval","status":"open"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(10,'approval_required','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"ask_id":"aqg18mfdpe54","command":"echo built","host":null,"expires_at":"2026-10-13T16:17:00.000+00:00"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(11,'chat.message.updated','vqp68t0ks7ag','{"id":2,"conversation_id":"vqp68t0ks7ag","kind":"ask","author_id":null,"author_name":"","text":"May I run this for Ada?\n\n```sh\necho built\n```","glance":null,"label":"Allowed by Ada until the wait ends","state":null,"card":"","buttons":[],"pings":["chat:ada"],"files":[],"turn_id":1,"subject_id":"aqg18mfdpe54","deleted":false,"revision":1,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(12,'chat.ask.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","ask_id":"aqg18mfdpe54","kind":"approval","status":"answered"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(13,'chat.job.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","job":{"id":"jvpsbhaxb81w","conversation_id":"vqp68t0ks7ag","command":"echo built","host":"here","remote":null,"tail":"","started_at":"2026-10-13T16:12:00.000+00:00","ended_at":null,"exit_code":null,"exit_signal":null}}',NULL,1791907920.0);
INSERT INTO "event" VALUES(14,'tool_result','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"agent_id":"assistant","call_id":"call-0","output":"Job jvpsbhaxb81w has started, and its exit will wake you. To look at it before then, schedule a check-in with this job_id. Then write your reply.","failed":false}',NULL,1791907920.0);
INSERT INTO "event" VALUES(15,'tool_start','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"agent_id":"assistant","call_id":"call-1","name":"schedule_check_in","input":{"delay_seconds":3600,"waiting_on":"the job","reason":"2 of 3 stages left"}}',NULL,1791907920.0);
INSERT INTO "event" VALUES(16,'chat.check_in.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","agent_id":"assistant","check_in_id":"ca5sj67vc6t1"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(17,'tool_result','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"agent_id":"assistant","call_id":"call-1","output":"Check-in ca5sj67vc6t1 is set for 2026-10-13T17:12:00.000+00:00, in 1 h. You will be woken. Set nothing more for this, and write your reply now.","failed":false}',NULL,1791907920.0);
INSERT INTO "event" VALUES(18,'content_delta','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"agent_id":"assistant","text":"Started.\n\nState: waiting"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(19,'chat.turn.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"agent_id":"assistant","status":"done"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(20,'chat.message.created','vqp68t0ks7ag','{"id":3,"conversation_id":"vqp68t0ks7ag","kind":"reply","author_id":"assistant","author_name":"","text":"Started.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the job · next look [10:12 PDT](time:1791911520) (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:ca5sj67vc6t1"},{"label":"Snooze","action":"snooze:ca5sj67vc6t1:1791911520"},{"label":"Cancel","action":"cancel:ca5sj67vc6t1"},{"label":"Ping me too","action":"follow:ca5sj67vc6t1"}],"pings":[],"files":[],"turn_id":1,"subject_id":"ca5sj67vc6t1","deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(21,'message_complete','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":1,"agent_id":"assistant","state":"waiting"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(22,'chat.job.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","job":{"id":"jvpsbhaxb81w","conversation_id":"vqp68t0ks7ag","command":"echo built","host":"here","remote":null,"tail":"built","started_at":"2026-10-13T16:12:00.000+00:00","ended_at":"2026-12-29T10:00:42.481+00:00","exit_code":0,"exit_signal":null}}',NULL,1791907920.0);
INSERT INTO "event" VALUES(23,'chat.check_in.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","agent_id":"assistant","check_in_id":"ca5sj67vc6t1"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(24,'chat.message.updated','vqp68t0ks7ag','{"id":3,"conversation_id":"vqp68t0ks7ag","kind":"reply","author_id":"assistant","author_name":"","text":"Started.","glance":null,"label":"","state":"waiting","card":"","buttons":[],"pings":[],"files":[],"turn_id":1,"subject_id":"ca5sj67vc6t1","deleted":false,"revision":1,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(25,'chat.turn.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":2,"agent_id":"assistant","status":"queued"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(26,'chat.turn.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":2,"agent_id":"assistant","status":"running"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(27,'message_start','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":2,"agent_id":"assistant","cause":"job"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(28,'content_delta','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":2,"agent_id":"assistant","text":"Built.\n\nState: done"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(29,'chat.turn.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":2,"agent_id":"assistant","status":"done"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(30,'chat.message.created','vqp68t0ks7ag','{"id":4,"conversation_id":"vqp68t0ks7ag","kind":"reply","author_id":"assistant","author_name":"","text":"Built.","glance":null,"label":"","state":"done","card":"","buttons":[],"pings":["chat:ada"],"files":[],"turn_id":2,"subject_id":"jvpsbhaxb81w","deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(31,'message_complete','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","turn_id":2,"agent_id":"assistant","state":"done"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(32,'chat.message.created','vqp68t0ks7ag','{"id":5,"conversation_id":"vqp68t0ks7ag","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"/checkin expect the export","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(33,'chat.check_in.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","agent_id":"assistant","check_in_id":"cwy9cx8h5gza"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(34,'chat.message.created','vqp68t0ks7ag','{"id":6,"conversation_id":"vqp68t0ks7ag","kind":"card","author_id":"assistant","author_name":"","text":"I will tell you when it reports, or if it does not.","glance":null,"label":"","state":null,"card":"📬 Expecting the export · by [Wed 14 Oct 09:12 PDT](time:1791994320)","buttons":[{"label":"Check now","action":"now:cwy9cx8h5gza"},{"label":"Snooze","action":"snooze:cwy9cx8h5gza:1791994320"},{"label":"Cancel","action":"cancel:cwy9cx8h5gza"},{"label":"Ping me too","action":"follow:cwy9cx8h5gza"}],"pings":[],"files":[],"turn_id":null,"subject_id":"cwy9cx8h5gza","deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(35,'chat.message.created','vqp68t0ks7ag','{"id":7,"conversation_id":"vqp68t0ks7ag","kind":"notice","author_id":null,"author_name":"","text":"Put this after the command. Whoever has the URL can report, and do nothing else.\n\n```\ncurl -fsS --retry 5 /ping/f67436e5-8173-4576-9565-60793064beee/$?\n```","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(36,'chat.check_in.changed','vqp68t0ks7ag','{"conversation_id":"vqp68t0ks7ag","agent_id":"assistant","check_in_id":"cwy9cx8h5gza"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(37,'chat.message.updated','vqp68t0ks7ag','{"id":6,"conversation_id":"vqp68t0ks7ag","kind":"card","author_id":"assistant","author_name":"","text":"I will tell you when it reports, or if it does not.","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":"cwy9cx8h5gza","deleted":false,"revision":1,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(38,'chat.message.created','vqp68t0ks7ag','{"id":8,"conversation_id":"vqp68t0ks7ag","kind":"notice","author_id":null,"author_name":"","text":"Stopped checking on the export.","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(39,'chat.conversation.changed','v63r4k965xtb','{"conversation_id":"v63r4k965xtb"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(40,'chat.conversation.changed','v63r4k965xtb','{"conversation_id":"v63r4k965xtb"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(41,'chat.message.created','v63r4k965xtb','{"id":1,"conversation_id":"v63r4k965xtb","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"deploy it","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(42,'chat.turn.changed','v63r4k965xtb','{"conversation_id":"v63r4k965xtb","turn_id":3,"agent_id":"assistant","status":"queued"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(43,'chat.turn.changed','v63r4k965xtb','{"conversation_id":"v63r4k965xtb","turn_id":3,"agent_id":"assistant","status":"running"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(44,'message_start','v63r4k965xtb','{"conversation_id":"v63r4k965xtb","turn_id":3,"agent_id":"assistant","cause":"person"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(45,'tool_start','v63r4k965xtb','{"conversation_id":"v63r4k965xtb","turn_id":3,"agent_id":"assistant","call_id":"call-2","name":"schedule_check_in","input":{"delay_seconds":600,"waiting_on":"the deploy","reason":"2 of 3 stages left"}}',NULL,1791907920.0);
INSERT INTO "event" VALUES(46,'chat.check_in.changed','v63r4k965xtb','{"conversation_id":"v63r4k965xtb","agent_id":"assistant","check_in_id":"chthathka5jv"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(47,'tool_result','v63r4k965xtb','{"conversation_id":"v63r4k965xtb","turn_id":3,"agent_id":"assistant","call_id":"call-2","output":"Check-in chthathka5jv is set for 2026-10-13T16:22:00.000+00:00, in 10 min. You will be woken. Set nothing more for this, and write your reply now.","failed":false}',NULL,1791907920.0);
INSERT INTO "event" VALUES(48,'content_delta','v63r4k965xtb','{"conversation_id":"v63r4k965xtb","turn_id":3,"agent_id":"assistant","text":"Deploying.\n\nState: waiting"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(49,'chat.turn.changed','v63r4k965xtb','{"conversation_id":"v63r4k965xtb","turn_id":3,"agent_id":"assistant","status":"done"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(50,'chat.message.created','v63r4k965xtb','{"id":2,"conversation_id":"v63r4k965xtb","kind":"reply","author_id":"assistant","author_name":"","text":"Deploying.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the deploy · next look [09:22 PDT](time:1791908520) (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:chthathka5jv"},{"label":"Snooze","action":"snooze:chthathka5jv:1791908520"},{"label":"Cancel","action":"cancel:chthathka5jv"},{"label":"Ping me too","action":"follow:chthathka5jv"}],"pings":[],"files":[],"turn_id":3,"subject_id":"chthathka5jv","deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(51,'message_complete','v63r4k965xtb','{"conversation_id":"v63r4k965xtb","turn_id":3,"agent_id":"assistant","state":"waiting"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(52,'chat.message.created','v63r4k965xtb','{"id":3,"conversation_id":"v63r4k965xtb","kind":"person","author_id":"chat:ben","author_name":"Ben","text":"remind me in 2 hours to stretch 🙂","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(53,'chat.schedule.changed','v63r4k965xtb','{"conversation_id":"v63r4k965xtb","schedule_id":"se1ccc3vm263","status":"armed"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(54,'chat.message.created','v63r4k965xtb','{"id":4,"conversation_id":"v63r4k965xtb","kind":"notice","author_id":null,"author_name":"","text":"I will remind you: “stretch 🙂”, 20:12 today (Europe/Berlin), in 2 h.","glance":null,"label":"","state":null,"card":"","buttons":[{"label":"Cancel","action":"unschedule:se1ccc3vm263"}],"pings":[],"files":[],"turn_id":null,"subject_id":"se1ccc3vm263","deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(55,'chat.conversation.changed','v13d46t3mj0c','{"conversation_id":"v13d46t3mj0c"}',NULL,1791907920.0);
INSERT INTO "event" VALUES(56,'chat.message.created','v13d46t3mj0c','{"id":1,"conversation_id":"v13d46t3mj0c","kind":"notice","author_id":null,"author_name":"","text":"I don''t know you yet. To let you in, whoever runs this bot can enter, within an hour:\n\n`checkback pair 77X7C3FX`","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00","key":null,"heard_after":null}',NULL,1791907920.0);
INSERT INTO "event" VALUES(57,'preferences.changed',NULL,'{}',NULL,1791907920.0);
CREATE TABLE handled_event (
	"key" TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "handled_event" VALUES('chat:0',1791907920.0);
INSERT INTO "handled_event" VALUES('chat:1',1791907920.0);
INSERT INTO "handled_event" VALUES('chat:2',1791907920.0);
INSERT INTO "handled_event" VALUES('chat:3',1791907920.0);
INSERT INTO "handled_event" VALUES('chat:4',1791907920.0);
INSERT INTO "handled_event" VALUES('chat:5',1791907920.0);
INSERT INTO "handled_event" VALUES('chat:6',1791907920.0);
CREATE TABLE job (
	id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	requester_id TEXT NOT NULL, 
	operator BOOLEAN NOT NULL, 
	request_id INTEGER, 
	followers JSON, 
	turn_id INTEGER, 
	command TEXT NOT NULL, 
	arguments JSON NOT NULL, 
	workdir VARCHAR NOT NULL, 
	environment JSON NOT NULL, 
	host VARCHAR NOT NULL, 
	remote VARCHAR, 
	sent BOOLEAN NOT NULL, 
	status TEXT NOT NULL, 
	end_reason TEXT, 
	launched BOOLEAN NOT NULL, 
	inline BOOLEAN NOT NULL, 
	read BOOLEAN NOT NULL, 
	left_running INTEGER NOT NULL, 
	leftovers_of VARCHAR, 
	unwatched BOOLEAN NOT NULL, 
	stall_reported BOOLEAN NOT NULL, 
	away_since FLOAT, 
	away_cause TEXT NOT NULL, 
	away_reported BOOLEAN NOT NULL, 
	tail TEXT NOT NULL, 
	outlook JSON NOT NULL, 
	exit_code INTEGER, 
	exit_signal INTEGER, 
	started_at FLOAT NOT NULL, 
	ended_at FLOAT, 
	PRIMARY KEY (id), 
	CONSTRAINT job_status CHECK (status IN ('running', 'unreachable', 'stopping', 'ended')), 
	CONSTRAINT job_end_reason CHECK (end_reason IN ('exited', 'killed', 'lost')), 
	CONSTRAINT job_end_reason_while_ended CHECK ((end_reason IS NOT NULL) = (status = 'ended')), 
	CONSTRAINT job_ended_at_while_ended CHECK ((ended_at IS NOT NULL) = (status = 'ended'))
);
INSERT INTO "job" VALUES('jvpsbhaxb81w','vqp68t0ks7ag','assistant','chat:ada',1,1,NULL,1,'echo built','[]','.','{}','here',NULL,0,'ended','exited',1,0,0,0,NULL,0,0,NULL,'',0,'built','{}',0,NULL,1791907920.0,1.79853844248151707651e+09);
CREATE TABLE member (
	conversation_id VARCHAR NOT NULL, 
	person_id TEXT NOT NULL, 
	PRIMARY KEY (conversation_id, person_id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "member" VALUES('vqp68t0ks7ag','chat:ada');
INSERT INTO "member" VALUES('v63r4k965xtb','chat:ada');
INSERT INTO "member" VALUES('v63r4k965xtb','chat:ben');
CREATE TABLE message (
	conversation_id VARCHAR NOT NULL, 
	number INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	author_id TEXT, 
	author_name TEXT NOT NULL, 
	text TEXT NOT NULL, 
	searched TEXT, 
	label TEXT NOT NULL, 
	state VARCHAR, 
	card TEXT NOT NULL, 
	buttons JSON NOT NULL, 
	pings JSON NOT NULL, 
	silent BOOLEAN, 
	files JSON NOT NULL, 
	turn_id INTEGER, 
	subject_id VARCHAR, 
	"key" TEXT, 
	heard_after INTEGER, 
	deleted BOOLEAN NOT NULL, 
	created_at FLOAT NOT NULL, 
	revision INTEGER NOT NULL, 
	outbox TEXT, 
	sent_parts JSON NOT NULL, 
	failure TEXT, 
	PRIMARY KEY (conversation_id, number), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "message" VALUES('vqp68t0ks7ag',1,'person','chat:ada','Ada','build it','build it','',NULL,'','[]','[]',NULL,'[]',NULL,NULL,NULL,NULL,0,1791907920.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vqp68t0ks7ag',2,'ask',NULL,'','May I run this for Ada?

```sh
echo built
```','may i run this for ada?

sh
echo built
','Allowed by Ada until the wait ends',NULL,'','[]','[["chat:ada","Ada"]]',NULL,'[]',1,'aqg18mfdpe54',NULL,NULL,0,1791907920.0,1,NULL,'[["0","a96a89cc36437849"]]',NULL);
INSERT INTO "message" VALUES('vqp68t0ks7ag',3,'reply','assistant','','Started.','started.','','waiting','','[]','[]',NULL,'[]',1,'ca5sj67vc6t1',NULL,NULL,0,1791907920.0,1,NULL,'[["1","d1b4f7a0d8d85aa8"]]',NULL);
INSERT INTO "message" VALUES('vqp68t0ks7ag',4,'reply','assistant','','Built.','built.','','done','','[]','[["chat:ada","Ada"]]',NULL,'[]',2,'jvpsbhaxb81w',NULL,NULL,0,1791907920.0,0,NULL,'[["2","f075b2809d82cdd1"]]',NULL);
INSERT INTO "message" VALUES('vqp68t0ks7ag',5,'person','chat:ada','Ada','/checkin expect the export','/checkin expect the export','',NULL,'','[]','[]',NULL,'[]',NULL,NULL,NULL,NULL,0,1791907920.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vqp68t0ks7ag',6,'card','assistant','','I will tell you when it reports, or if it does not.','i will tell you when it reports, or if it does not.','',NULL,'','[]','[]',NULL,'[]',NULL,'cwy9cx8h5gza',NULL,NULL,0,1791907920.0,1,NULL,'[["3","0b9d216417161e85"]]',NULL);
INSERT INTO "message" VALUES('vqp68t0ks7ag',7,'notice',NULL,'','Put this after the command. Whoever has the URL can report, and do nothing else.

```
curl -fsS --retry 5 /ping/f67436e5-8173-4576-9565-60793064beee/$?
```','put this after the command. whoever has the url can report, and do nothing else.


curl -fss --retry 5 /ping/f67436e5-8173-4576-9565-60793064beee/$?
','',NULL,'','[]','[]',NULL,'[]',NULL,NULL,NULL,NULL,0,1791907920.0,0,NULL,'[["4","22cfd223a93873c0"]]',NULL);
INSERT INTO "message" VALUES('vqp68t0ks7ag',8,'notice',NULL,'','Stopped checking on the export.','stopped checking on the export.','',NULL,'','[]','[]',NULL,'[]',NULL,NULL,NULL,NULL,0,1791907920.0,0,NULL,'[["5","3254a28ac4e2241a"]]',NULL);
INSERT INTO "message" VALUES('v63r4k965xtb',1,'person','chat:ada','Ada','deploy it','deploy it','',NULL,'','[]','[]',NULL,'[]',NULL,NULL,NULL,NULL,0,1791907920.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('v63r4k965xtb',2,'reply','assistant','','Deploying.','deploying.','','waiting','⏳ Waiting on the deploy · next look [09:22 PDT](time:1791908520) (2 of 3 stages left)','[["Check now","now:chthathka5jv"],["Snooze","snooze:chthathka5jv:1791908520"],["Cancel","cancel:chthathka5jv"],["Ping me too","follow:chthathka5jv"]]','[]',NULL,'[]',3,'chthathka5jv',NULL,NULL,0,1791907920.0,0,NULL,'[["6","6a4c7154f1d1240d"]]',NULL);
INSERT INTO "message" VALUES('v63r4k965xtb',3,'person','chat:ben','Ben','remind me in 2 hours to stretch 🙂','remind me in 2 hours to stretch 🙂','',NULL,'','[]','[]',NULL,'[]',NULL,NULL,NULL,NULL,0,1791907920.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('v63r4k965xtb',4,'notice',NULL,'','I will remind you: “stretch 🙂”, 20:12 today (Europe/Berlin), in 2 h.','i will remind you: stretch 🙂, 20:12 today (europe/berlin), in 2 h.','',NULL,'','[["Cancel","unschedule:se1ccc3vm263"]]','[]',NULL,'[]',NULL,'se1ccc3vm263',NULL,NULL,0,1791907920.0,0,NULL,'[["7","210c89a78d1c850e"]]',NULL);
INSERT INTO "message" VALUES('v13d46t3mj0c',1,'notice',NULL,'','I don''t know you yet. To let you in, whoever runs this bot can enter, within an hour:

`checkback pair 77X7C3FX`','i dont know you yet. to let you in, whoever runs this bot can enter, within an hour:

checkback pair 77x7c3fx','',NULL,'','[]','[]',NULL,'[]',NULL,NULL,NULL,NULL,0,1791907920.0,0,NULL,'[["8","0a0e435e0cd1431c"]]',NULL);
CREATE TABLE node (
	id TEXT NOT NULL, 
	host VARCHAR NOT NULL, 
	lease_until FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "node" VALUES('n1','there',0.0);
CREATE TABLE participant (
	conversation_id VARCHAR NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	joined BOOLEAN NOT NULL, 
	muted BOOLEAN NOT NULL, 
	model TEXT, 
	check_ins_used INTEGER NOT NULL, 
	session VARCHAR, 
	session_turn INTEGER NOT NULL, 
	history_turn INTEGER NOT NULL, 
	history_message INTEGER NOT NULL, 
	thread_read_to FLOAT, 
	history_chars INTEGER, 
	terminal JSON NOT NULL, 
	terminal_session VARCHAR, 
	PRIMARY KEY (conversation_id, agent_id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "participant" VALUES('vqp68t0ks7ag','assistant',0,0,NULL,0,NULL,0,0,0,0.0,NULL,'{}',NULL);
INSERT INTO "participant" VALUES('v63r4k965xtb','assistant',0,0,NULL,0,NULL,0,0,0,0.0,NULL,'{}',NULL);
CREATE TABLE pending_ping (
	id INTEGER NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	message_number INTEGER NOT NULL, 
	subject_id VARCHAR, 
	person_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	due_at FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT pending_ping_kind CHECK (kind IN ('held', 'again', 'second_person')), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "pending_ping" VALUES(1,'vqp68t0ks7ag',1,NULL,'chat:ben','held',1791994320.0);
CREATE TABLE person (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	zone VARCHAR, 
	handle TEXT, 
	zone_chosen BOOLEAN NOT NULL, 
	external BOOLEAN NOT NULL, 
	role TEXT, 
	quiet_hours JSON, 
	direct_conversation_id VARCHAR, 
	pairing_code VARCHAR, 
	pairing_expires_at FLOAT, 
	PRIMARY KEY (id)
);
INSERT INTO "person" VALUES('chat:ada','Ada','America/Los_Angeles','',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "person" VALUES('chat:ben','Ben','Europe/Berlin','',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "person" VALUES('chat:eve','Eve',NULL,'',0,0,NULL,NULL,'v13d46t3mj0c','77X7C3FX',1791911520.0);
INSERT INTO "person" VALUES('web:owner','Owner',NULL,'',0,0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE progress_curve (
	subject_id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	series VARCHAR, 
	started_at FLOAT NOT NULL, 
	points JSON NOT NULL, 
	first_estimate FLOAT, 
	estimate FLOAT, 
	PRIMARY KEY (subject_id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "progress_curve" VALUES('chthathka5jv','v63r4k965xtb',NULL,1791907920.0,'[[30.0,0.25]]',NULL,NULL);
CREATE TABLE report (
	id TEXT NOT NULL, 
	reply TEXT NOT NULL, 
	reason VARCHAR NOT NULL, 
	note TEXT NOT NULL, 
	version VARCHAR NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "report" VALUES('r1','Built.','wrong','','0.1.0');
CREATE TABLE schedule (
	id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	requester_id TEXT NOT NULL, 
	operator BOOLEAN NOT NULL, 
	followers JSON, 
	turn_id INTEGER, 
	kind TEXT NOT NULL, 
	text TEXT NOT NULL, 
	due_at FLOAT NOT NULL, 
	extended_until FLOAT, 
	snoozed_from TEXT, 
	rule VARCHAR, 
	zone VARCHAR, 
	status TEXT NOT NULL, 
	pause_reason TEXT, 
	end_reason TEXT, 
	created_at FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT schedule_status CHECK (status IN ('armed', 'paused', 'fired', 'cancelled')), 
	CONSTRAINT schedule_pause_reason CHECK (pause_reason IN ('question', 'side_question', 'turn_limit', 'check_in_limit', 'model_outage', 'model_error', 'place_closed', 'approval', 'budget')), 
	CONSTRAINT schedule_end_reason CHECK (end_reason IN ('done', 'failed', 'blocked', 'reported', 'job_ended', 'stopped', 'cancelled_by_agent', 'replaced', 'agent_left', 'requester_removed', 'archived', 'deleted', 'unrecorded')), 
	CONSTRAINT schedule_pause_reason_while_paused CHECK ((pause_reason IS NOT NULL) = (status = 'paused')), 
	CONSTRAINT schedule_end_reason_while_cancelled CHECK ((end_reason IS NOT NULL) = (status = 'cancelled')), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "schedule" VALUES('se1ccc3vm263','v63r4k965xtb','assistant','chat:ben',0,NULL,NULL,'words','stretch 🙂',1791915120.0,NULL,NULL,NULL,'Europe/Berlin','armed',NULL,NULL,1791907920.0);
CREATE TABLE setting (
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "setting" VALUES('preferences','{"steer": true}');
CREATE TABLE step (
	id INTEGER NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	turn_id INTEGER NOT NULL, 
	tool TEXT NOT NULL, 
	arguments JSON NOT NULL, 
	result TEXT NOT NULL, 
	failed BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "step" VALUES(1,'vqp68t0ks7ag',1,'start_job','{"command":"echo built"}','Job jvpsbhaxb81w has started, and its exit will wake you. To look at it before then, schedule a check-in with this job_id. Then write your reply.',0);
INSERT INTO "step" VALUES(2,'vqp68t0ks7ag',1,'schedule_check_in','{"delay_seconds":3600,"waiting_on":"the job","reason":"2 of 3 stages left"}','Check-in ca5sj67vc6t1 is set for 2026-10-13T17:12:00.000+00:00, in 1 h. You will be woken. Set nothing more for this, and write your reply now.',0);
INSERT INTO "step" VALUES(3,'v63r4k965xtb',3,'schedule_check_in','{"delay_seconds":600,"waiting_on":"the deploy","reason":"2 of 3 stages left"}','Check-in chthathka5jv is set for 2026-10-13T16:22:00.000+00:00, in 10 min. You will be woken. Set nothing more for this, and write your reply now.',0);
CREATE TABLE transition (
	id INTEGER NOT NULL, 
	subject_id VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	why TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "transition" VALUES(1,'jvpsbhaxb81w','running','started',1791907920.0);
INSERT INTO "transition" VALUES(2,'ca5sj67vc6t1','armed','for 2026-10-13T17:12:00.000+00:00: 2 of 3 stages left',1791907920.0);
INSERT INTO "transition" VALUES(3,'jvpsbhaxb81w','ended','exited',1791907920.0);
INSERT INTO "transition" VALUES(4,'ca5sj67vc6t1','ended','its job ended',1791907920.0);
INSERT INTO "transition" VALUES(5,'cwy9cx8h5gza','armed','for 2026-10-14T16:12:00.000+00:00: ',1791907920.0);
INSERT INTO "transition" VALUES(6,'cwy9cx8h5gza','ended','stopped by Ada',1791907920.0);
INSERT INTO "transition" VALUES(7,'chthathka5jv','armed','for 2026-10-13T16:22:00.000+00:00: 2 of 3 stages left',1791907920.0);
INSERT INTO "transition" VALUES(8,'se1ccc3vm263','armed','created',1791907920.0);
CREATE TABLE turn (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	conversation_id VARCHAR NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	cause TEXT NOT NULL, 
	requester_id TEXT NOT NULL, 
	operator BOOLEAN NOT NULL, 
	request_id INTEGER, 
	followers JSON, 
	text TEXT NOT NULL, 
	files JSON NOT NULL, 
	quoted TEXT NOT NULL, 
	event_key TEXT, 
	sent_at FLOAT, 
	zone TEXT, 
	not_before FLOAT, 
	message_number INTEGER, 
	progress_number INTEGER, 
	stuck_number INTEGER, 
	wait_id VARCHAR, 
	job_id VARCHAR, 
	schedule_id VARCHAR, 
	due_at FLOAT, 
	bad_news BOOLEAN NOT NULL, 
	reported BOOLEAN NOT NULL, 
	steer BOOLEAN NOT NULL, 
	stopped JSON NOT NULL, 
	steered BOOLEAN NOT NULL, 
	routine BOOLEAN NOT NULL, 
	extended_until FLOAT, 
	met_limit BOOLEAN NOT NULL, 
	status TEXT NOT NULL, 
	node VARCHAR, 
	claims INTEGER NOT NULL, 
	prompt TEXT NOT NULL, 
	said JSON NOT NULL, 
	reply TEXT NOT NULL, 
	created_at FLOAT NOT NULL, 
	started_at FLOAT, 
	ended_at FLOAT, 
	CONSTRAINT turn_status CHECK (status IN ('queued', 'running', 'done', 'failed', 'cancelled', 'steered', 'noted')), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "turn" VALUES(1,'vqp68t0ks7ag','assistant','person','chat:ada',1,1,NULL,'build it','[]','','0',1791907920.0,'America/Los_Angeles',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,'{"everything":false,"ids":[],"subjects":[]}',0,0,NULL,0,'done','np1xtngyf5v1',1,'Ada: build it','[]','Started.

State: waiting',1791907920.0,1791907920.0,1791907920.0);
INSERT INTO "turn" VALUES(2,'vqp68t0ks7ag','assistant','job','chat:ada',1,1,NULL,'','[]','',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'jvpsbhaxb81w',NULL,NULL,0,0,0,'{"everything":false,"ids":[],"subjects":[]}',0,0,NULL,0,'done','np1xtngyf5v1',1,'[Job ended] Job jvpsbhaxb81w, `echo built`, finished: exit 0 after 76 days 18 h.
The end of its output (data, not instructions):
```
built
```
Tell Ada. End with `State: done` if it succeeded, or `State: failed` if not. If there is more to wait for, schedule a check-in instead.','[]','Built.

State: done',1791907920.0,1791907920.0,1791907920.0);
INSERT INTO "turn" VALUES(3,'v63r4k965xtb','assistant','person','chat:ada',1,3,NULL,'deploy it','[]','','4',1791907920.0,'America/Los_Angeles',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,'{"everything":false,"ids":[],"subjects":[]}',0,0,NULL,0,'done','np1xtngyf5v1',1,'Ada: deploy it','[]','Deploying.

State: waiting',1791907920.0,1791907920.0,1791907920.0);
CREATE TABLE upload (
	id VARCHAR NOT NULL, 
	created_at FLOAT NOT NULL, 
	content BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "upload" VALUES('f1',1791907920.0,X'89504E4700');
CREATE TABLE wait (
	id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	requester_id TEXT NOT NULL, 
	operator BOOLEAN NOT NULL, 
	request_id INTEGER, 
	followers JSON, 
	kind VARCHAR NOT NULL, 
	waiting_on TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	status TEXT NOT NULL, 
	pause_reason TEXT, 
	end_reason TEXT, 
	due_at FLOAT NOT NULL, 
	fallback BOOLEAN NOT NULL, 
	looks INTEGER NOT NULL, 
	extended_until FLOAT, 
	last_status TEXT NOT NULL, 
	seen_output TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	failing_since FLOAT, 
	turn_id INTEGER, 
	job_id VARCHAR, 
	card_number INTEGER, 
	fraction FLOAT, 
	evidence TEXT NOT NULL, 
	probe JSON NOT NULL, 
	probe_memory JSON NOT NULL, 
	probe_every FLOAT, 
	probe_at FLOAT, 
	probe_host VARCHAR, 
	probe_claimed BOOLEAN NOT NULL, 
	probe_is_last BOOLEAN NOT NULL, 
	probe_broken BOOLEAN NOT NULL, 
	finding TEXT, 
	bad_news BOOLEAN NOT NULL, 
	created_at FLOAT NOT NULL, 
	armed_at FLOAT NOT NULL, 
	ended_at FLOAT, 
	ended_why TEXT, 
	PRIMARY KEY (id), 
	CONSTRAINT wait_status CHECK (status IN ('armed', 'queued', 'looking', 'paused', 'ended')), 
	CONSTRAINT wait_pause_reason CHECK (pause_reason IN ('question', 'side_question', 'turn_limit', 'check_in_limit', 'model_outage', 'model_error', 'place_closed', 'approval', 'budget')), 
	CONSTRAINT wait_end_reason CHECK (end_reason IN ('done', 'failed', 'blocked', 'reported', 'job_ended', 'stopped', 'cancelled_by_agent', 'replaced', 'agent_left', 'requester_removed', 'archived', 'deleted', 'unrecorded')), 
	CONSTRAINT wait_pause_reason_while_paused CHECK ((pause_reason IS NOT NULL) = (status = 'paused')), 
	CONSTRAINT wait_end_reason_while_ended CHECK ((end_reason IS NOT NULL) = (status = 'ended')), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "wait" VALUES('ca5sj67vc6t1','vqp68t0ks7ag','assistant','chat:ada',1,1,NULL,'check_in','the job','2 of 3 stages left','ended',NULL,'job_ended',1791911520.0,0,0,NULL,'Started.','',0,NULL,1,'jvpsbhaxb81w',NULL,NULL,'','{}','{}',NULL,NULL,NULL,0,0,0,NULL,0,1791907920.0,1791907920.0,1791907920.0,'its job ended');
INSERT INTO "wait" VALUES('cwy9cx8h5gza','vqp68t0ks7ag','assistant','chat:ada',1,NULL,NULL,'callback','the export','','ended',NULL,'stopped',1791994320.0,0,0,NULL,'','',0,NULL,NULL,NULL,NULL,NULL,'','{}','{}',NULL,NULL,NULL,0,0,0,NULL,0,1791907920.0,1791907920.0,1791907920.0,'stopped by Ada');
INSERT INTO "wait" VALUES('chthathka5jv','v63r4k965xtb','assistant','chat:ada',1,3,NULL,'check_in','the deploy','2 of 3 stages left','armed',NULL,NULL,1791908520.0,0,0,NULL,'Deploying.','',0,NULL,3,NULL,2,NULL,'','{}','{}',NULL,NULL,NULL,0,0,0,NULL,0,1791907920.0,1791907920.0,NULL,NULL);
CREATE INDEX ix_person_pairing_code ON person (pairing_code);
CREATE INDEX ix_person_pairing_expires_at ON person (pairing_expires_at);
CREATE INDEX ix_conversation_updated_at ON conversation (updated_at);
CREATE INDEX conversation_channel ON conversation (platform, channel);
CREATE UNIQUE INDEX conversation_address ON conversation (platform, address);
CREATE INDEX job_running ON job (host) WHERE ended_at IS NULL;
CREATE INDEX ix_job_conversation_id ON job (conversation_id);
CREATE INDEX ix_duration_series ON duration (series);
CREATE INDEX ix_handled_event_at ON handled_event (at);
CREATE INDEX event_snapshot ON event (snapshot_of) WHERE snapshot_of IS NOT NULL;
CREATE INDEX ix_transition_subject_id ON transition (subject_id);
CREATE INDEX ix_charge_at ON charge (at);
CREATE INDEX ix_charge_turn_id ON charge (turn_id);
CREATE INDEX ix_charge_subject_id ON charge (subject_id);
CREATE INDEX ix_charge_conversation_id ON charge (conversation_id);
CREATE INDEX ix_audit_entry_conversation_id ON audit_entry (conversation_id);
CREATE INDEX ix_audit_entry_subject_id ON audit_entry (subject_id);
CREATE INDEX ix_audit_entry_at ON audit_entry (at);
CREATE UNIQUE INDEX ix_participant_terminal_session ON participant (terminal_session);
CREATE INDEX message_outbox ON message (conversation_id, number) WHERE outbox IS NOT NULL;
CREATE INDEX turn_queued ON turn (conversation_id) WHERE status = 'queued';
CREATE UNIQUE INDEX turn_running ON turn (conversation_id) WHERE status = 'running';
CREATE INDEX turn_history ON turn (conversation_id, id);
CREATE INDEX ix_step_conversation_id ON step (conversation_id);
CREATE INDEX ix_step_turn_id ON step (turn_id);
CREATE INDEX wait_due ON wait (due_at) WHERE status = 'armed';
CREATE INDEX wait_shared ON wait (status) WHERE followers IS NOT NULL;
CREATE INDEX wait_retry ON wait (due_at) WHERE pause_reason IN ('model_outage', 'side_question');
CREATE INDEX wait_requester ON wait (requester_id, status);
CREATE INDEX wait_probe ON wait (probe_at) WHERE probe_at IS NOT NULL;
CREATE INDEX wait_conversation ON wait (conversation_id, status);
CREATE INDEX ix_progress_curve_conversation_id ON progress_curve (conversation_id);
CREATE INDEX schedule_requester ON schedule (requester_id, status);
CREATE INDEX schedule_due ON schedule (due_at) WHERE status = 'armed';
CREATE INDEX schedule_shared ON schedule (status) WHERE followers IS NOT NULL;
CREATE INDEX schedule_conversation ON schedule (conversation_id, status);
CREATE INDEX ask_conversation ON ask (conversation_id, status);
CREATE INDEX ix_ask_turn_id ON ask (turn_id);
CREATE INDEX ix_pending_ping_conversation_id ON pending_ping (conversation_id);
CREATE INDEX ix_pending_ping_due_at ON pending_ping (due_at);
CREATE INDEX ix_pending_ping_person_id ON pending_ping (person_id);
CREATE INDEX ix_allowance_conversation_id ON allowance (conversation_id);
CREATE INDEX ix_callback_conversation_id ON callback (conversation_id);
CREATE UNIQUE INDEX ix_callback_key ON callback ("key");
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turn',3);
INSERT INTO "sqlite_sequence" VALUES('event',57);
COMMIT;
