BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE ask (
	id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	kind TEXT NOT NULL, 
	person_id TEXT NOT NULL, 
	text TEXT NOT NULL, 
	options JSON NOT NULL, 
	turn_id INTEGER, 
	call JSON NOT NULL, 
	message_number INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	answer TEXT NOT NULL, 
	expires_at FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "ask" VALUES('aqyza0ds56wn','v530007r1g55','approval','chat:ada','until [ -e go ]; do sleep 0.02; done; echo built','["Approve","Reject"]',13,'{}',2,'answered','Approve',1791908760.0);
INSERT INTO "ask" VALUES('azvz5ev6a0sq','v8dwhdgwrjtw','approval','chat:ada','echo cleaned','["Approve","Reject"]',17,'{"tool":"start_job","arguments":{"command":"echo cleaned"}}',2,'open','',1791908761.0);
CREATE TABLE check_in (
	id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	requester_id TEXT NOT NULL, 
	operator BOOLEAN NOT NULL, 
	waiting_on TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	status TEXT NOT NULL, 
	due_at FLOAT NOT NULL, 
	backup BOOLEAN NOT NULL, 
	looks INTEGER NOT NULL, 
	turn_id INTEGER, 
	job_id VARCHAR, 
	card_number INTEGER, 
	fraction FLOAT, 
	evidence TEXT NOT NULL, 
	probe JSON NOT NULL, 
	probe_memory JSON NOT NULL, 
	probe_every FLOAT, 
	probe_at FLOAT, 
	probe_broken BOOLEAN NOT NULL, 
	created_at FLOAT NOT NULL, 
	armed_at FLOAT NOT NULL, 
	ended_at FLOAT, 
	ended_why TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "check_in" VALUES('cxd4d8785sma','vf1acr788xed','assistant','chat:ada',1,'the import','2 of 3 stages left','held',1791908040.0,0,1,2,NULL,3,NULL,'','{}','{}',NULL,NULL,0,1791907920.0,1791907980.0,NULL,NULL);
INSERT INTO "check_in" VALUES('cjcx8091xmaq','v2am2p2ez7g6','assistant','chat:ada',1,'the backup','2 of 3 stages left','put_off',1791908100.0,0,0,4,NULL,2,NULL,'','{}','{}',NULL,NULL,0,1791908040.0,1791908040.0,NULL,NULL);
INSERT INTO "check_in" VALUES('cyxnaq3svn07','vdh8xqt2p12s','assistant','chat:ada',1,'the render','2 of 3 stages left','ended',1791908160.0,0,1,7,NULL,NULL,NULL,'','{}','{}',NULL,NULL,0,1791908100.0,1791908100.0,1791908160.0,'the agent failed: The key was refused.');
INSERT INTO "check_in" VALUES('cpsp1kjx70cc','vek7vzyrw68b','assistant','chat:ada',1,'the deploy','2 of 3 stages left','armed',1791912060.0,0,0,12,NULL,2,NULL,'','{}','{}',NULL,NULL,0,1791908460.0,1791908460.0,NULL,NULL);
INSERT INTO "check_in" VALUES('cke77xrrq9p4','v530007r1g55','assistant','chat:ada',1,'the build','2 of 3 stages left','armed',1791912060.0,0,0,13,'jsaygpsz1c47',3,NULL,'','{}','{}',NULL,NULL,0,1791908460.0,1791908460.0,NULL,NULL);
INSERT INTO "check_in" VALUES('cs9j87qrrbpj','vmfrmsmjhb1c','assistant','chat:ada',1,'later.txt to exist','every 1 s','armed',1791994860.0,0,0,NULL,NULL,2,NULL,'The file does not exist.','{"kind":"file","target":"later.txt","until":""}','{}',1.0,1791908462.0,0,1791908460.0,1791908460.0,NULL,NULL);
INSERT INTO "check_in" VALUES('crs4kr9rp4ft','vsdehvn5fr09','assistant','chat:ada',1,'found.txt to exist','every 1 s','queued',1791994860.0,0,0,NULL,NULL,2,NULL,'The file does not exist.','{"kind":"file","target":"found.txt","until":""}','{}',1.0,NULL,0,1791908460.0,1791908460.0,NULL,NULL);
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
	last_message INTEGER NOT NULL, 
	automatic_turns INTEGER NOT NULL, 
	check_ins_used INTEGER NOT NULL, 
	told_of_limit JSON NOT NULL, 
	awaiting_answer BOOLEAN NOT NULL, 
	possibly_stuck BOOLEAN NOT NULL, 
	preferences JSON NOT NULL, 
	created_at FLOAT NOT NULL, 
	updated_at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "conversation" VALUES('vf1acr788xed','chat','held','channel',0,'import it',NULL,1,0,NULL,4,1,2,'["chat:ada"]',0,0,'{}',1791907920.0,1791908040.0);
INSERT INTO "conversation" VALUES('v2am2p2ez7g6','chat','put-off','channel',0,'back it up',NULL,1,0,NULL,4,0,0,'[]',1,0,'{}',1791908040.0,1791908040.0);
INSERT INTO "conversation" VALUES('vdh8xqt2p12s','chat','failed','channel',0,'render it',NULL,1,0,NULL,3,1,1,'[]',0,0,'{}',1791908100.0,1791908160.0);
INSERT INTO "conversation" VALUES('vxfqezmyry8m','chat','schedule','channel',0,'write digests',NULL,1,0,NULL,4,1,0,'["chat:ada"]',0,0,'{}',1791908160.0,1791908400.0);
INSERT INTO "conversation" VALUES('vrb94jsmpt47','chat','reminder','channel',0,'remind me in 1 minute to stretch',NULL,1,0,NULL,5,0,0,'[]',0,0,'{}',1791908400.0,1791908460.0);
INSERT INTO "conversation" VALUES('vek7vzyrw68b','chat','armed','channel',0,'deploy it',NULL,1,0,NULL,2,0,1,'[]',0,0,'{}',1791908460.0,1791908460.0);
INSERT INTO "conversation" VALUES('v530007r1g55','chat','job','channel',0,'build it',NULL,1,0,NULL,3,0,1,'[]',0,0,'{}',1791908460.0,1791908460.0);
INSERT INTO "conversation" VALUES('vmfrmsmjhb1c','chat','watch','channel',0,'/checkin watch file later.txt every 1s',NULL,1,0,NULL,2,0,0,'[]',0,0,'{}',1791908460.0,1791908460.0);
INSERT INTO "conversation" VALUES('vsdehvn5fr09','chat','finding','channel',0,'/checkin watch file found.txt every 1s',NULL,1,0,NULL,3,0,0,'[]',0,0,'{}',1791908460.0,1791908460.0);
INSERT INTO "conversation" VALUES('vq21b7854xxj','chat','stopped','channel',0,'migrate it',NULL,1,0,NULL,3,0,0,'[]',0,0,'{}',1791908461.0,1791908461.0);
INSERT INTO "conversation" VALUES('v8dwhdgwrjtw','chat','approval','channel',0,'clean up',NULL,1,0,NULL,2,0,0,'[]',0,0,'{}',1791908461.0,1791908461.0);
CREATE TABLE device (
	id TEXT NOT NULL, 
	secret_hash VARCHAR NOT NULL, 
	name TEXT NOT NULL, 
	link_expires_at FLOAT, 
	push JSON NOT NULL, 
	created_at FLOAT NOT NULL, 
	seen_at FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (secret_hash)
);
CREATE TABLE duration (
	id INTEGER NOT NULL, 
	series VARCHAR NOT NULL, 
	seconds FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE event (
	seq INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	type VARCHAR NOT NULL, 
	conversation_id VARCHAR, 
	payload JSON NOT NULL, 
	at FLOAT NOT NULL
);
INSERT INTO "event" VALUES(1,'chat.conversation.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed"}',1791907920.0);
INSERT INTO "event" VALUES(2,'chat.conversation.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed"}',1791907920.0);
INSERT INTO "event" VALUES(3,'chat.message.created','vf1acr788xed','{"id":1,"conversation_id":"vf1acr788xed","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"import it","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00"}',1791907920.0);
INSERT INTO "event" VALUES(4,'chat.turn.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":1,"agent_id":"assistant","status":"queued"}',1791907920.0);
INSERT INTO "event" VALUES(5,'chat.turn.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":1,"agent_id":"assistant","status":"running"}',1791907920.0);
INSERT INTO "event" VALUES(6,'message_start','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":1,"agent_id":"assistant","cause":"person"}',1791907920.0);
INSERT INTO "event" VALUES(7,'tool_start','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":1,"agent_id":"assistant","call_id":"call-0","name":"schedule_check_in","input":{"delay_seconds":60,"waiting_on":"the import","reason":"2 of 3 stages left"}}',1791907920.0);
INSERT INTO "event" VALUES(8,'chat.check_in.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","agent_id":"assistant","check_in_id":"cxd4d8785sma"}',1791907920.0);
INSERT INTO "event" VALUES(9,'tool_result','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":1,"agent_id":"assistant","call_id":"call-0","output":"Check-in cxd4d8785sma is set for 2026-10-13T16:13:00.000+00:00, in 1 min.","failed":false}',1791907920.0);
INSERT INTO "event" VALUES(10,'content_delta','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":1,"agent_id":"assistant","text":"Importing.\n\nState: waiting"}',1791907920.0);
INSERT INTO "event" VALUES(11,'chat.turn.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":1,"agent_id":"assistant","status":"done"}',1791907920.0);
INSERT INTO "event" VALUES(12,'chat.message.created','vf1acr788xed','{"id":2,"conversation_id":"vf1acr788xed","kind":"reply","author_id":"assistant","author_name":"","text":"Importing.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the import · next look [09:13 PDT](time:1791907980) (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:cxd4d8785sma"},{"label":"Snooze","action":"snooze:cxd4d8785sma:1791907980"},{"label":"Cancel","action":"cancel:cxd4d8785sma"}],"pings":[],"files":[],"turn_id":1,"subject_id":"cxd4d8785sma","deleted":false,"revision":0,"created_at":"2026-10-13T16:12:00.000+00:00"}',1791907920.0);
INSERT INTO "event" VALUES(13,'message_complete','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":1,"agent_id":"assistant","state":"waiting"}',1791907920.0);
INSERT INTO "event" VALUES(14,'chat.check_in.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","agent_id":"assistant","check_in_id":"cxd4d8785sma"}',1791907980.0);
INSERT INTO "event" VALUES(15,'chat.turn.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":2,"agent_id":"assistant","status":"queued"}',1791907980.0);
INSERT INTO "event" VALUES(16,'chat.turn.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":2,"agent_id":"assistant","status":"running"}',1791907980.0);
INSERT INTO "event" VALUES(17,'message_start','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":2,"agent_id":"assistant","cause":"check_in"}',1791907980.0);
INSERT INTO "event" VALUES(18,'chat.check_in.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","agent_id":"assistant","check_in_id":"cxd4d8785sma"}',1791907980.0);
INSERT INTO "event" VALUES(19,'tool_start','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":2,"agent_id":"assistant","call_id":"call-1","name":"schedule_check_in","input":{"delay_seconds":60,"waiting_on":"the import","reason":"2 of 3 stages left"}}',1791907980.0);
INSERT INTO "event" VALUES(20,'chat.check_in.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","agent_id":"assistant","check_in_id":"cxd4d8785sma"}',1791907980.0);
INSERT INTO "event" VALUES(21,'chat.message.updated','vf1acr788xed','{"id":2,"conversation_id":"vf1acr788xed","kind":"reply","author_id":"assistant","author_name":"","text":"Importing.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the import · next look [09:14 PDT](time:1791908040) (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:cxd4d8785sma"},{"label":"Snooze","action":"snooze:cxd4d8785sma:1791908040"},{"label":"Cancel","action":"cancel:cxd4d8785sma"}],"pings":[],"files":[],"turn_id":1,"subject_id":"cxd4d8785sma","deleted":false,"revision":1,"created_at":"2026-10-13T16:12:00.000+00:00"}',1791907980.0);
INSERT INTO "event" VALUES(22,'tool_result','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":2,"agent_id":"assistant","call_id":"call-1","output":"Check-in cxd4d8785sma is set for 2026-10-13T16:14:00.000+00:00, in 1 min.","failed":false}',1791907980.0);
INSERT INTO "event" VALUES(23,'content_delta','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":2,"agent_id":"assistant","text":"Half way.\n\nState: waiting"}',1791907980.0);
INSERT INTO "event" VALUES(24,'chat.turn.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":2,"agent_id":"assistant","status":"done"}',1791907980.0);
INSERT INTO "event" VALUES(25,'chat.message.updated','vf1acr788xed','{"id":2,"conversation_id":"vf1acr788xed","kind":"reply","author_id":"assistant","author_name":"","text":"Importing.","glance":null,"label":"","state":"waiting","card":"","buttons":[],"pings":[],"files":[],"turn_id":1,"subject_id":"cxd4d8785sma","deleted":false,"revision":2,"created_at":"2026-10-13T16:12:00.000+00:00"}',1791907980.0);
INSERT INTO "event" VALUES(26,'chat.message.created','vf1acr788xed','{"id":3,"conversation_id":"vf1acr788xed","kind":"status","author_id":"assistant","author_name":"","text":"Half way.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the import · next look [09:14 PDT](time:1791908040) (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:cxd4d8785sma"},{"label":"Snooze","action":"snooze:cxd4d8785sma:1791908040"},{"label":"Cancel","action":"cancel:cxd4d8785sma"}],"pings":[],"files":[],"turn_id":2,"subject_id":"cxd4d8785sma","deleted":false,"revision":0,"created_at":"2026-10-13T16:13:00.000+00:00"}',1791907980.0);
INSERT INTO "event" VALUES(27,'message_complete','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":2,"agent_id":"assistant","state":"waiting"}',1791907980.0);
INSERT INTO "event" VALUES(28,'chat.check_in.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","agent_id":"assistant","check_in_id":"cxd4d8785sma"}',1791908040.0);
INSERT INTO "event" VALUES(29,'chat.turn.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":3,"agent_id":"assistant","status":"queued"}',1791908040.0);
INSERT INTO "event" VALUES(30,'chat.turn.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","turn_id":3,"agent_id":"assistant","status":"cancelled"}',1791908040.0);
INSERT INTO "event" VALUES(31,'chat.check_in.changed','vf1acr788xed','{"conversation_id":"vf1acr788xed","agent_id":"assistant","check_in_id":"cxd4d8785sma"}',1791908040.0);
INSERT INTO "event" VALUES(32,'chat.message.updated','vf1acr788xed','{"id":3,"conversation_id":"vf1acr788xed","kind":"status","author_id":"assistant","author_name":"","text":"Half way.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the import · held until someone writes (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:cxd4d8785sma"},{"label":"Snooze","action":"snooze:cxd4d8785sma:1791908040"},{"label":"Cancel","action":"cancel:cxd4d8785sma"}],"pings":[],"files":[],"turn_id":2,"subject_id":"cxd4d8785sma","deleted":false,"revision":1,"created_at":"2026-10-13T16:13:00.000+00:00"}',1791908040.0);
INSERT INTO "event" VALUES(33,'chat.message.created','vf1acr788xed','{"id":4,"conversation_id":"vf1acr788xed","kind":"notice","author_id":null,"author_name":"","text":"⏸ The check-in on the import was due, but I have reached the limit of 1 turn without a message from a person. Send a message to carry on.","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":["chat:ada"],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:14:00.000+00:00"}',1791908040.0);
INSERT INTO "event" VALUES(34,'chat.conversation.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6"}',1791908040.0);
INSERT INTO "event" VALUES(35,'chat.conversation.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6"}',1791908040.0);
INSERT INTO "event" VALUES(36,'chat.message.created','v2am2p2ez7g6','{"id":1,"conversation_id":"v2am2p2ez7g6","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"back it up","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:14:00.000+00:00"}',1791908040.0);
INSERT INTO "event" VALUES(37,'chat.turn.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":4,"agent_id":"assistant","status":"queued"}',1791908040.0);
INSERT INTO "event" VALUES(38,'chat.turn.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":4,"agent_id":"assistant","status":"running"}',1791908040.0);
INSERT INTO "event" VALUES(39,'message_start','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":4,"agent_id":"assistant","cause":"person"}',1791908040.0);
INSERT INTO "event" VALUES(40,'tool_start','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":4,"agent_id":"assistant","call_id":"call-2","name":"schedule_check_in","input":{"delay_seconds":60,"waiting_on":"the backup","reason":"2 of 3 stages left"}}',1791908040.0);
INSERT INTO "event" VALUES(41,'chat.check_in.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","agent_id":"assistant","check_in_id":"cjcx8091xmaq"}',1791908040.0);
INSERT INTO "event" VALUES(42,'tool_result','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":4,"agent_id":"assistant","call_id":"call-2","output":"Check-in cjcx8091xmaq is set for 2026-10-13T16:15:00.000+00:00, in 1 min.","failed":false}',1791908040.0);
INSERT INTO "event" VALUES(43,'content_delta','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":4,"agent_id":"assistant","text":"Backing up.\n\nState: waiting"}',1791908040.0);
INSERT INTO "event" VALUES(44,'chat.turn.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":4,"agent_id":"assistant","status":"done"}',1791908040.0);
INSERT INTO "event" VALUES(45,'chat.message.created','v2am2p2ez7g6','{"id":2,"conversation_id":"v2am2p2ez7g6","kind":"reply","author_id":"assistant","author_name":"","text":"Backing up.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the backup · next look [09:15 PDT](time:1791908100) (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:cjcx8091xmaq"},{"label":"Snooze","action":"snooze:cjcx8091xmaq:1791908100"},{"label":"Cancel","action":"cancel:cjcx8091xmaq"}],"pings":[],"files":[],"turn_id":4,"subject_id":"cjcx8091xmaq","deleted":false,"revision":0,"created_at":"2026-10-13T16:14:00.000+00:00"}',1791908040.0);
INSERT INTO "event" VALUES(46,'message_complete','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":4,"agent_id":"assistant","state":"waiting"}',1791908040.0);
INSERT INTO "event" VALUES(47,'chat.message.created','v2am2p2ez7g6','{"id":3,"conversation_id":"v2am2p2ez7g6","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"and tidy up","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:14:00.000+00:00"}',1791908040.0);
INSERT INTO "event" VALUES(48,'chat.turn.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":5,"agent_id":"assistant","status":"queued"}',1791908040.0);
INSERT INTO "event" VALUES(49,'chat.turn.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":5,"agent_id":"assistant","status":"running"}',1791908040.0);
INSERT INTO "event" VALUES(50,'message_start','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":5,"agent_id":"assistant","cause":"person"}',1791908040.0);
INSERT INTO "event" VALUES(51,'content_delta','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":5,"agent_id":"assistant","text":"Which disk?\n\nState: needs answer"}',1791908040.0);
INSERT INTO "event" VALUES(52,'chat.turn.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":5,"agent_id":"assistant","status":"done"}',1791908040.0);
INSERT INTO "event" VALUES(53,'chat.message.created','v2am2p2ez7g6','{"id":4,"conversation_id":"v2am2p2ez7g6","kind":"reply","author_id":"assistant","author_name":"","text":"Which disk?","glance":null,"label":"","state":"needs_answer","card":"","buttons":[],"pings":["chat:ada"],"files":[],"turn_id":5,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:14:00.000+00:00"}',1791908040.0);
INSERT INTO "event" VALUES(54,'message_complete','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":5,"agent_id":"assistant","state":"needs_answer"}',1791908040.0);
INSERT INTO "event" VALUES(55,'chat.check_in.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","agent_id":"assistant","check_in_id":"cjcx8091xmaq"}',1791908100.0);
INSERT INTO "event" VALUES(56,'chat.turn.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":6,"agent_id":"assistant","status":"queued"}',1791908100.0);
INSERT INTO "event" VALUES(57,'chat.turn.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","turn_id":6,"agent_id":"assistant","status":"cancelled"}',1791908100.0);
INSERT INTO "event" VALUES(58,'chat.check_in.changed','v2am2p2ez7g6','{"conversation_id":"v2am2p2ez7g6","agent_id":"assistant","check_in_id":"cjcx8091xmaq"}',1791908100.0);
INSERT INTO "event" VALUES(59,'chat.message.updated','v2am2p2ez7g6','{"id":2,"conversation_id":"v2am2p2ez7g6","kind":"reply","author_id":"assistant","author_name":"","text":"Backing up.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the backup · put off until the question is answered (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:cjcx8091xmaq"},{"label":"Snooze","action":"snooze:cjcx8091xmaq:1791908100"},{"label":"Cancel","action":"cancel:cjcx8091xmaq"}],"pings":[],"files":[],"turn_id":4,"subject_id":"cjcx8091xmaq","deleted":false,"revision":1,"created_at":"2026-10-13T16:14:00.000+00:00"}',1791908100.0);
INSERT INTO "event" VALUES(60,'chat.conversation.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s"}',1791908100.0);
INSERT INTO "event" VALUES(61,'chat.conversation.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s"}',1791908100.0);
INSERT INTO "event" VALUES(62,'chat.message.created','vdh8xqt2p12s','{"id":1,"conversation_id":"vdh8xqt2p12s","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"render it","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:15:00.000+00:00"}',1791908100.0);
INSERT INTO "event" VALUES(63,'chat.turn.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":7,"agent_id":"assistant","status":"queued"}',1791908100.0);
INSERT INTO "event" VALUES(64,'chat.turn.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":7,"agent_id":"assistant","status":"running"}',1791908100.0);
INSERT INTO "event" VALUES(65,'message_start','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":7,"agent_id":"assistant","cause":"person"}',1791908100.0);
INSERT INTO "event" VALUES(66,'tool_start','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":7,"agent_id":"assistant","call_id":"call-3","name":"schedule_check_in","input":{"delay_seconds":60,"waiting_on":"the render","reason":"2 of 3 stages left"}}',1791908100.0);
INSERT INTO "event" VALUES(67,'chat.check_in.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","agent_id":"assistant","check_in_id":"cyxnaq3svn07"}',1791908100.0);
INSERT INTO "event" VALUES(68,'tool_result','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":7,"agent_id":"assistant","call_id":"call-3","output":"Check-in cyxnaq3svn07 is set for 2026-10-13T16:16:00.000+00:00, in 1 min.","failed":false}',1791908100.0);
INSERT INTO "event" VALUES(69,'content_delta','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":7,"agent_id":"assistant","text":"Rendering.\n\nState: waiting"}',1791908100.0);
INSERT INTO "event" VALUES(70,'chat.turn.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":7,"agent_id":"assistant","status":"done"}',1791908100.0);
INSERT INTO "event" VALUES(71,'chat.message.created','vdh8xqt2p12s','{"id":2,"conversation_id":"vdh8xqt2p12s","kind":"reply","author_id":"assistant","author_name":"","text":"Rendering.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the render · next look [09:16 PDT](time:1791908160) (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:cyxnaq3svn07"},{"label":"Snooze","action":"snooze:cyxnaq3svn07:1791908160"},{"label":"Cancel","action":"cancel:cyxnaq3svn07"}],"pings":[],"files":[],"turn_id":7,"subject_id":"cyxnaq3svn07","deleted":false,"revision":0,"created_at":"2026-10-13T16:15:00.000+00:00"}',1791908100.0);
INSERT INTO "event" VALUES(72,'message_complete','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":7,"agent_id":"assistant","state":"waiting"}',1791908100.0);
INSERT INTO "event" VALUES(73,'chat.check_in.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","agent_id":"assistant","check_in_id":"cyxnaq3svn07"}',1791908160.0);
INSERT INTO "event" VALUES(74,'chat.turn.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":8,"agent_id":"assistant","status":"queued"}',1791908160.0);
INSERT INTO "event" VALUES(75,'chat.turn.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":8,"agent_id":"assistant","status":"running"}',1791908160.0);
INSERT INTO "event" VALUES(76,'message_start','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":8,"agent_id":"assistant","cause":"check_in"}',1791908160.0);
INSERT INTO "event" VALUES(77,'chat.check_in.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","agent_id":"assistant","check_in_id":"cyxnaq3svn07"}',1791908160.0);
INSERT INTO "event" VALUES(78,'chat.turn.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":8,"agent_id":"assistant","status":"failed"}',1791908160.0);
INSERT INTO "event" VALUES(79,'error','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","turn_id":8,"agent_id":"assistant","error":"The key was refused."}',1791908160.0);
INSERT INTO "event" VALUES(80,'chat.message.updated','vdh8xqt2p12s','{"id":2,"conversation_id":"vdh8xqt2p12s","kind":"reply","author_id":"assistant","author_name":"","text":"Rendering.","glance":null,"label":"","state":"waiting","card":"","buttons":[],"pings":[],"files":[],"turn_id":7,"subject_id":"cyxnaq3svn07","deleted":false,"revision":1,"created_at":"2026-10-13T16:15:00.000+00:00"}',1791908160.0);
INSERT INTO "event" VALUES(81,'chat.check_in.changed','vdh8xqt2p12s','{"conversation_id":"vdh8xqt2p12s","agent_id":"assistant","check_in_id":"cyxnaq3svn07"}',1791908160.0);
INSERT INTO "event" VALUES(82,'chat.message.created','vdh8xqt2p12s','{"id":3,"conversation_id":"vdh8xqt2p12s","kind":"notice","author_id":null,"author_name":"","text":"⚠️ I could not check on the render: The key was refused.\n\nPress Retry, or say “checkin retry”.","glance":null,"label":"","state":"failed","card":"","buttons":[{"label":"Retry","action":"retry:8"}],"pings":["chat:ada"],"files":[],"turn_id":8,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:16:00.000+00:00"}',1791908160.0);
INSERT INTO "event" VALUES(83,'chat.conversation.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m"}',1791908160.0);
INSERT INTO "event" VALUES(84,'chat.conversation.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m"}',1791908160.0);
INSERT INTO "event" VALUES(85,'chat.message.created','vxfqezmyry8m','{"id":1,"conversation_id":"vxfqezmyry8m","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"write digests","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:16:00.000+00:00"}',1791908160.0);
INSERT INTO "event" VALUES(86,'chat.turn.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":9,"agent_id":"assistant","status":"queued"}',1791908160.0);
INSERT INTO "event" VALUES(87,'chat.turn.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":9,"agent_id":"assistant","status":"running"}',1791908160.0);
INSERT INTO "event" VALUES(88,'message_start','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":9,"agent_id":"assistant","cause":"person"}',1791908160.0);
INSERT INTO "event" VALUES(89,'tool_start','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":9,"agent_id":"assistant","call_id":"call-4","name":"create_schedule","input":{"text":"write the digest","when":"every 2 minutes","kind":"work"}}',1791908160.0);
INSERT INTO "event" VALUES(90,'chat.schedule.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","schedule_id":"scj7720xx83c","status":"armed"}',1791908160.0);
INSERT INTO "event" VALUES(91,'tool_result','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":9,"agent_id":"assistant","call_id":"call-4","output":"Scheduled: scj7720xx83c (work), every 2 min, next 09:18 today (America/Los_Angeles): write the digest","failed":false}',1791908160.0);
INSERT INTO "event" VALUES(92,'content_delta','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":9,"agent_id":"assistant","text":"Scheduled.\n\nState: done"}',1791908160.0);
INSERT INTO "event" VALUES(93,'chat.turn.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":9,"agent_id":"assistant","status":"done"}',1791908160.0);
INSERT INTO "event" VALUES(94,'chat.message.created','vxfqezmyry8m','{"id":2,"conversation_id":"vxfqezmyry8m","kind":"reply","author_id":"assistant","author_name":"","text":"Scheduled.","glance":null,"label":"","state":"done","card":"","buttons":[],"pings":[],"files":[],"turn_id":9,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:16:00.000+00:00"}',1791908160.0);
INSERT INTO "event" VALUES(95,'message_complete','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":9,"agent_id":"assistant","state":"done"}',1791908160.0);
INSERT INTO "event" VALUES(96,'chat.turn.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":10,"agent_id":"assistant","status":"queued"}',1791908280.0);
INSERT INTO "event" VALUES(97,'chat.schedule.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","schedule_id":"scj7720xx83c","status":"armed"}',1791908280.0);
INSERT INTO "event" VALUES(98,'chat.turn.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":10,"agent_id":"assistant","status":"running"}',1791908280.0);
INSERT INTO "event" VALUES(99,'message_start','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":10,"agent_id":"assistant","cause":"schedule"}',1791908280.0);
INSERT INTO "event" VALUES(100,'content_delta','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":10,"agent_id":"assistant","text":"A digest.\n\nState: done"}',1791908280.0);
INSERT INTO "event" VALUES(101,'chat.turn.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":10,"agent_id":"assistant","status":"done"}',1791908280.0);
INSERT INTO "event" VALUES(102,'chat.message.created','vxfqezmyry8m','{"id":3,"conversation_id":"vxfqezmyry8m","kind":"reply","author_id":"assistant","author_name":"","text":"A digest.","glance":null,"label":"","state":"done","card":"","buttons":[],"pings":[],"files":[],"turn_id":10,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:18:00.000+00:00"}',1791908280.0);
INSERT INTO "event" VALUES(103,'message_complete','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":10,"agent_id":"assistant","state":"done"}',1791908280.0);
INSERT INTO "event" VALUES(104,'chat.turn.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":11,"agent_id":"assistant","status":"queued"}',1791908400.0);
INSERT INTO "event" VALUES(105,'chat.schedule.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","schedule_id":"scj7720xx83c","status":"armed"}',1791908400.0);
INSERT INTO "event" VALUES(106,'chat.turn.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","turn_id":11,"agent_id":"assistant","status":"cancelled"}',1791908400.0);
INSERT INTO "event" VALUES(107,'chat.schedule.changed','vxfqezmyry8m','{"conversation_id":"vxfqezmyry8m","schedule_id":"scj7720xx83c","status":"held"}',1791908400.0);
INSERT INTO "event" VALUES(108,'chat.message.created','vxfqezmyry8m','{"id":4,"conversation_id":"vxfqezmyry8m","kind":"notice","author_id":null,"author_name":"","text":"⏸ The scheduled work “write the digest” was due, but I have reached the limit of 1 turn without a message from a person. Send a message to carry on.","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":["chat:ada"],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:20:00.000+00:00"}',1791908400.0);
INSERT INTO "event" VALUES(109,'chat.conversation.changed','vrb94jsmpt47','{"conversation_id":"vrb94jsmpt47"}',1791908400.0);
INSERT INTO "event" VALUES(110,'chat.conversation.changed','vrb94jsmpt47','{"conversation_id":"vrb94jsmpt47"}',1791908400.0);
INSERT INTO "event" VALUES(111,'chat.message.created','vrb94jsmpt47','{"id":1,"conversation_id":"vrb94jsmpt47","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"remind me in 1 minute to stretch","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:20:00.000+00:00"}',1791908400.0);
INSERT INTO "event" VALUES(112,'chat.schedule.changed','vrb94jsmpt47','{"conversation_id":"vrb94jsmpt47","schedule_id":"s1aqhp33gq3m","status":"armed"}',1791908400.0);
INSERT INTO "event" VALUES(113,'chat.message.created','vrb94jsmpt47','{"id":2,"conversation_id":"vrb94jsmpt47","kind":"notice","author_id":null,"author_name":"","text":"I will remind you: “stretch”, 09:21 today (America/Los_Angeles), in 1 min.","glance":null,"label":"","state":null,"card":"","buttons":[{"label":"Cancel","action":"unschedule:s1aqhp33gq3m"}],"pings":[],"files":[],"turn_id":null,"subject_id":"s1aqhp33gq3m","deleted":false,"revision":0,"created_at":"2026-10-13T16:20:00.000+00:00"}',1791908400.0);
INSERT INTO "event" VALUES(114,'chat.message.created','vrb94jsmpt47','{"id":3,"conversation_id":"vrb94jsmpt47","kind":"reminder","author_id":"assistant","author_name":"","text":"⏰ stretch","glance":null,"label":"","state":null,"card":"","buttons":[{"label":"Snooze","action":"again:s1aqhp33gq3m:3"},{"label":"Done","action":"done:s1aqhp33gq3m:3"}],"pings":["chat:ada"],"files":[],"turn_id":null,"subject_id":"s1aqhp33gq3m","deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(115,'chat.schedule.changed','vrb94jsmpt47','{"conversation_id":"vrb94jsmpt47","schedule_id":"s1aqhp33gq3m","status":"fired"}',1791908460.0);
INSERT INTO "event" VALUES(116,'chat.message.created','vrb94jsmpt47','{"id":4,"conversation_id":"vrb94jsmpt47","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"remind me in 3 hours to drink","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(117,'chat.schedule.changed','vrb94jsmpt47','{"conversation_id":"vrb94jsmpt47","schedule_id":"s5e2w3qfqhrk","status":"armed"}',1791908460.0);
INSERT INTO "event" VALUES(118,'chat.message.created','vrb94jsmpt47','{"id":5,"conversation_id":"vrb94jsmpt47","kind":"notice","author_id":null,"author_name":"","text":"I will remind you: “drink”, 12:21 today (America/Los_Angeles), in 3 h.","glance":null,"label":"","state":null,"card":"","buttons":[{"label":"Cancel","action":"unschedule:s5e2w3qfqhrk"}],"pings":[],"files":[],"turn_id":null,"subject_id":"s5e2w3qfqhrk","deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(119,'chat.conversation.changed','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b"}',1791908460.0);
INSERT INTO "event" VALUES(120,'chat.conversation.changed','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b"}',1791908460.0);
INSERT INTO "event" VALUES(121,'chat.message.created','vek7vzyrw68b','{"id":1,"conversation_id":"vek7vzyrw68b","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"deploy it","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(122,'chat.turn.changed','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b","turn_id":12,"agent_id":"assistant","status":"queued"}',1791908460.0);
INSERT INTO "event" VALUES(123,'chat.turn.changed','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b","turn_id":12,"agent_id":"assistant","status":"running"}',1791908460.0);
INSERT INTO "event" VALUES(124,'message_start','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b","turn_id":12,"agent_id":"assistant","cause":"person"}',1791908460.0);
INSERT INTO "event" VALUES(125,'tool_start','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b","turn_id":12,"agent_id":"assistant","call_id":"call-5","name":"schedule_check_in","input":{"delay_seconds":3600,"waiting_on":"the deploy","reason":"2 of 3 stages left"}}',1791908460.0);
INSERT INTO "event" VALUES(126,'chat.check_in.changed','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b","agent_id":"assistant","check_in_id":"cpsp1kjx70cc"}',1791908460.0);
INSERT INTO "event" VALUES(127,'tool_result','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b","turn_id":12,"agent_id":"assistant","call_id":"call-5","output":"Check-in cpsp1kjx70cc is set for 2026-10-13T17:21:00.000+00:00, in 1 h.","failed":false}',1791908460.0);
INSERT INTO "event" VALUES(128,'content_delta','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b","turn_id":12,"agent_id":"assistant","text":"Deploying.\n\nState: waiting"}',1791908460.0);
INSERT INTO "event" VALUES(129,'chat.turn.changed','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b","turn_id":12,"agent_id":"assistant","status":"done"}',1791908460.0);
INSERT INTO "event" VALUES(130,'chat.message.created','vek7vzyrw68b','{"id":2,"conversation_id":"vek7vzyrw68b","kind":"reply","author_id":"assistant","author_name":"","text":"Deploying.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the deploy · next look [10:21 PDT](time:1791912060) (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:cpsp1kjx70cc"},{"label":"Snooze","action":"snooze:cpsp1kjx70cc:1791912060"},{"label":"Cancel","action":"cancel:cpsp1kjx70cc"}],"pings":[],"files":[],"turn_id":12,"subject_id":"cpsp1kjx70cc","deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(131,'message_complete','vek7vzyrw68b','{"conversation_id":"vek7vzyrw68b","turn_id":12,"agent_id":"assistant","state":"waiting"}',1791908460.0);
INSERT INTO "event" VALUES(132,'chat.conversation.changed','v530007r1g55','{"conversation_id":"v530007r1g55"}',1791908460.0);
INSERT INTO "event" VALUES(133,'chat.conversation.changed','v530007r1g55','{"conversation_id":"v530007r1g55"}',1791908460.0);
INSERT INTO "event" VALUES(134,'chat.message.created','v530007r1g55','{"id":1,"conversation_id":"v530007r1g55","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"build it","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(135,'chat.turn.changed','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"agent_id":"assistant","status":"queued"}',1791908460.0);
INSERT INTO "event" VALUES(136,'chat.turn.changed','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"agent_id":"assistant","status":"running"}',1791908460.0);
INSERT INTO "event" VALUES(137,'message_start','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"agent_id":"assistant","cause":"person"}',1791908460.0);
INSERT INTO "event" VALUES(138,'tool_start','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"agent_id":"assistant","call_id":"call-6","name":"start_job","input":{"command":"until [ -e go ]; do sleep 0.02; done; echo built"}}',1791908460.0);
INSERT INTO "event" VALUES(139,'chat.message.created','v530007r1g55','{"id":2,"conversation_id":"v530007r1g55","kind":"ask","author_id":null,"author_name":"","text":"May I run this for Ada?\n\n```sh\nuntil [ -e go ]; do sleep 0.02; done; echo built\n```","glance":null,"label":"For an operator to decide, within 5 min","state":null,"card":"","buttons":[{"label":"Approve","action":"answer:aqyza0ds56wn:0"},{"label":"Reject","action":"answer:aqyza0ds56wn:1"}],"pings":["chat:ada"],"files":[],"turn_id":13,"subject_id":"aqyza0ds56wn","deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(140,'chat.ask.changed','v530007r1g55','{"conversation_id":"v530007r1g55","ask_id":"aqyza0ds56wn","kind":"approval","status":"open"}',1791908460.0);
INSERT INTO "event" VALUES(141,'approval_required','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"ask_id":"aqyza0ds56wn","command":"until [ -e go ]; do sleep 0.02; done; echo built","expires_at":"2026-10-13T16:26:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(142,'chat.message.updated','v530007r1g55','{"id":2,"conversation_id":"v530007r1g55","kind":"ask","author_id":null,"author_name":"","text":"May I run this for Ada?\n\n```sh\nuntil [ -e go ]; do sleep 0.02; done; echo built\n```","glance":null,"label":"Approved by Ada","state":null,"card":"","buttons":[],"pings":["chat:ada"],"files":[],"turn_id":13,"subject_id":"aqyza0ds56wn","deleted":false,"revision":1,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(143,'chat.ask.changed','v530007r1g55','{"conversation_id":"v530007r1g55","ask_id":"aqyza0ds56wn","kind":"approval","status":"answered"}',1791908460.0);
INSERT INTO "event" VALUES(144,'chat.job.changed','v530007r1g55','{"conversation_id":"v530007r1g55","job":{"id":"jsaygpsz1c47","conversation_id":"v530007r1g55","command":"until [ -e go ]; do sleep 0.02; done; echo built","host":"here","tail":"","started_at":"2026-10-13T16:21:00.000+00:00","ended_at":null,"exit_code":null,"exit_signal":null}}',1791908460.0);
INSERT INTO "event" VALUES(145,'tool_result','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"agent_id":"assistant","call_id":"call-6","output":"Job jsaygpsz1c47 has started, and its exit will wake you.","failed":false}',1791908460.0);
INSERT INTO "event" VALUES(146,'tool_start','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"agent_id":"assistant","call_id":"call-7","name":"schedule_check_in","input":{"delay_seconds":3600,"waiting_on":"the build","reason":"2 of 3 stages left"}}',1791908460.0);
INSERT INTO "event" VALUES(147,'chat.check_in.changed','v530007r1g55','{"conversation_id":"v530007r1g55","agent_id":"assistant","check_in_id":"cke77xrrq9p4"}',1791908460.0);
INSERT INTO "event" VALUES(148,'tool_result','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"agent_id":"assistant","call_id":"call-7","output":"Check-in cke77xrrq9p4 is set for 2026-10-13T17:21:00.000+00:00, in 1 h.","failed":false}',1791908460.0);
INSERT INTO "event" VALUES(149,'content_delta','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"agent_id":"assistant","text":"Building.\n\nState: waiting"}',1791908460.0);
INSERT INTO "event" VALUES(150,'chat.turn.changed','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"agent_id":"assistant","status":"done"}',1791908460.0);
INSERT INTO "event" VALUES(151,'chat.message.created','v530007r1g55','{"id":3,"conversation_id":"v530007r1g55","kind":"reply","author_id":"assistant","author_name":"","text":"Building.","glance":null,"label":"","state":"waiting","card":"⏳ Waiting on the build · next look [10:21 PDT](time:1791912060) (2 of 3 stages left)","buttons":[{"label":"Check now","action":"now:cke77xrrq9p4"},{"label":"Snooze","action":"snooze:cke77xrrq9p4:1791912060"},{"label":"Cancel","action":"cancel:cke77xrrq9p4"}],"pings":[],"files":[],"turn_id":13,"subject_id":"cke77xrrq9p4","deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(152,'message_complete','v530007r1g55','{"conversation_id":"v530007r1g55","turn_id":13,"agent_id":"assistant","state":"waiting"}',1791908460.0);
INSERT INTO "event" VALUES(153,'chat.conversation.changed','vmfrmsmjhb1c','{"conversation_id":"vmfrmsmjhb1c"}',1791908460.0);
INSERT INTO "event" VALUES(154,'chat.conversation.changed','vmfrmsmjhb1c','{"conversation_id":"vmfrmsmjhb1c"}',1791908460.0);
INSERT INTO "event" VALUES(155,'chat.message.created','vmfrmsmjhb1c','{"id":1,"conversation_id":"vmfrmsmjhb1c","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"/checkin watch file later.txt every 1s","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(156,'chat.check_in.changed','vmfrmsmjhb1c','{"conversation_id":"vmfrmsmjhb1c","agent_id":"assistant","check_in_id":"cs9j87qrrbpj"}',1791908460.0);
INSERT INTO "event" VALUES(157,'chat.message.created','vmfrmsmjhb1c','{"id":2,"conversation_id":"vmfrmsmjhb1c","kind":"card","author_id":"assistant","author_name":"","text":"I will keep an eye on it, and tell you when something happens.","glance":null,"label":"","state":null,"card":"👁 Watching for later.txt to exist · until [Wed 14 Oct 09:21 PDT](time:1791994860) (every 1 s)","buttons":[{"label":"Check now","action":"now:cs9j87qrrbpj"},{"label":"Snooze","action":"snooze:cs9j87qrrbpj:1791994860"},{"label":"Cancel","action":"cancel:cs9j87qrrbpj"}],"pings":[],"files":[],"turn_id":null,"subject_id":"cs9j87qrrbpj","deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(158,'chat.conversation.changed','vsdehvn5fr09','{"conversation_id":"vsdehvn5fr09"}',1791908460.0);
INSERT INTO "event" VALUES(159,'chat.conversation.changed','vsdehvn5fr09','{"conversation_id":"vsdehvn5fr09"}',1791908460.0);
INSERT INTO "event" VALUES(160,'chat.message.created','vsdehvn5fr09','{"id":1,"conversation_id":"vsdehvn5fr09","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"/checkin watch file found.txt every 1s","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(161,'chat.check_in.changed','vsdehvn5fr09','{"conversation_id":"vsdehvn5fr09","agent_id":"assistant","check_in_id":"crs4kr9rp4ft"}',1791908460.0);
INSERT INTO "event" VALUES(162,'chat.message.created','vsdehvn5fr09','{"id":2,"conversation_id":"vsdehvn5fr09","kind":"card","author_id":"assistant","author_name":"","text":"I will keep an eye on it, and tell you when something happens.","glance":null,"label":"","state":null,"card":"👁 Watching for found.txt to exist · until [Wed 14 Oct 09:21 PDT](time:1791994860) (every 1 s)","buttons":[{"label":"Check now","action":"now:crs4kr9rp4ft"},{"label":"Snooze","action":"snooze:crs4kr9rp4ft:1791994860"},{"label":"Cancel","action":"cancel:crs4kr9rp4ft"}],"pings":[],"files":[],"turn_id":null,"subject_id":"crs4kr9rp4ft","deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(163,'chat.check_in.changed','vmfrmsmjhb1c','{"conversation_id":"vmfrmsmjhb1c","agent_id":"assistant","check_in_id":"cs9j87qrrbpj"}',1791908460.0);
INSERT INTO "event" VALUES(164,'chat.message.updated','vmfrmsmjhb1c','{"id":2,"conversation_id":"vmfrmsmjhb1c","kind":"card","author_id":"assistant","author_name":"","text":"I will keep an eye on it, and tell you when something happens.","glance":null,"label":"","state":null,"card":"👁 Watching for later.txt to exist · until [Wed 14 Oct 09:21 PDT](time:1791994860) (every 1 s)  \nThe file does not exist.","buttons":[{"label":"Check now","action":"now:cs9j87qrrbpj"},{"label":"Snooze","action":"snooze:cs9j87qrrbpj:1791994860"},{"label":"Cancel","action":"cancel:cs9j87qrrbpj"}],"pings":[],"files":[],"turn_id":null,"subject_id":"cs9j87qrrbpj","deleted":false,"revision":1,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(165,'chat.check_in.changed','vsdehvn5fr09','{"conversation_id":"vsdehvn5fr09","agent_id":"assistant","check_in_id":"crs4kr9rp4ft"}',1791908460.0);
INSERT INTO "event" VALUES(166,'chat.message.updated','vsdehvn5fr09','{"id":2,"conversation_id":"vsdehvn5fr09","kind":"card","author_id":"assistant","author_name":"","text":"I will keep an eye on it, and tell you when something happens.","glance":null,"label":"","state":null,"card":"👁 Watching for found.txt to exist · until [Wed 14 Oct 09:21 PDT](time:1791994860) (every 1 s)  \nThe file does not exist.","buttons":[{"label":"Check now","action":"now:crs4kr9rp4ft"},{"label":"Snooze","action":"snooze:crs4kr9rp4ft:1791994860"},{"label":"Cancel","action":"cancel:crs4kr9rp4ft"}],"pings":[],"files":[],"turn_id":null,"subject_id":"crs4kr9rp4ft","deleted":false,"revision":1,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(167,'chat.message.created','vsdehvn5fr09','{"id":3,"conversation_id":"vsdehvn5fr09","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"think hard","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:21:00.000+00:00"}',1791908460.0);
INSERT INTO "event" VALUES(168,'chat.turn.changed','vsdehvn5fr09','{"conversation_id":"vsdehvn5fr09","turn_id":14,"agent_id":"assistant","status":"queued"}',1791908460.0);
INSERT INTO "event" VALUES(169,'chat.turn.changed','vsdehvn5fr09','{"conversation_id":"vsdehvn5fr09","turn_id":14,"agent_id":"assistant","status":"running"}',1791908460.0);
INSERT INTO "event" VALUES(170,'message_start','vsdehvn5fr09','{"conversation_id":"vsdehvn5fr09","turn_id":14,"agent_id":"assistant","cause":"person"}',1791908460.0);
INSERT INTO "event" VALUES(171,'chat.check_in.changed','vsdehvn5fr09','{"conversation_id":"vsdehvn5fr09","agent_id":"assistant","check_in_id":"crs4kr9rp4ft"}',1791908461.0);
INSERT INTO "event" VALUES(172,'chat.turn.changed','vsdehvn5fr09','{"conversation_id":"vsdehvn5fr09","turn_id":15,"agent_id":"assistant","status":"queued"}',1791908461.0);
INSERT INTO "event" VALUES(173,'chat.conversation.changed','vq21b7854xxj','{"conversation_id":"vq21b7854xxj"}',1791908461.0);
INSERT INTO "event" VALUES(174,'chat.conversation.changed','vq21b7854xxj','{"conversation_id":"vq21b7854xxj"}',1791908461.0);
INSERT INTO "event" VALUES(175,'chat.message.created','vq21b7854xxj','{"id":1,"conversation_id":"vq21b7854xxj","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"migrate it","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:21:01.000+00:00"}',1791908461.0);
INSERT INTO "event" VALUES(176,'chat.turn.changed','vq21b7854xxj','{"conversation_id":"vq21b7854xxj","turn_id":16,"agent_id":"assistant","status":"queued"}',1791908461.0);
INSERT INTO "event" VALUES(177,'chat.turn.changed','vq21b7854xxj','{"conversation_id":"vq21b7854xxj","turn_id":16,"agent_id":"assistant","status":"running"}',1791908461.0);
INSERT INTO "event" VALUES(178,'message_start','vq21b7854xxj','{"conversation_id":"vq21b7854xxj","turn_id":16,"agent_id":"assistant","cause":"person"}',1791908461.0);
INSERT INTO "event" VALUES(179,'chat.message.created','vq21b7854xxj','{"id":2,"conversation_id":"vq21b7854xxj","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"stop checking","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:21:01.000+00:00"}',1791908461.0);
INSERT INTO "event" VALUES(180,'chat.message.created','vq21b7854xxj','{"id":3,"conversation_id":"vq21b7854xxj","kind":"notice","author_id":null,"author_name":"","text":"Stopped checking. The reply in progress will set no check-in.","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:21:01.000+00:00"}',1791908461.0);
INSERT INTO "event" VALUES(181,'chat.conversation.changed','v8dwhdgwrjtw','{"conversation_id":"v8dwhdgwrjtw"}',1791908461.0);
INSERT INTO "event" VALUES(182,'chat.conversation.changed','v8dwhdgwrjtw','{"conversation_id":"v8dwhdgwrjtw"}',1791908461.0);
INSERT INTO "event" VALUES(183,'chat.message.created','v8dwhdgwrjtw','{"id":1,"conversation_id":"v8dwhdgwrjtw","kind":"person","author_id":"chat:ada","author_name":"Ada","text":"clean up","glance":null,"label":"","state":null,"card":"","buttons":[],"pings":[],"files":[],"turn_id":null,"subject_id":null,"deleted":false,"revision":0,"created_at":"2026-10-13T16:21:01.000+00:00"}',1791908461.0);
INSERT INTO "event" VALUES(184,'chat.turn.changed','v8dwhdgwrjtw','{"conversation_id":"v8dwhdgwrjtw","turn_id":17,"agent_id":"assistant","status":"queued"}',1791908461.0);
INSERT INTO "event" VALUES(185,'chat.turn.changed','v8dwhdgwrjtw','{"conversation_id":"v8dwhdgwrjtw","turn_id":17,"agent_id":"assistant","status":"running"}',1791908461.0);
INSERT INTO "event" VALUES(186,'message_start','v8dwhdgwrjtw','{"conversation_id":"v8dwhdgwrjtw","turn_id":17,"agent_id":"assistant","cause":"person"}',1791908461.0);
INSERT INTO "event" VALUES(187,'tool_start','v8dwhdgwrjtw','{"conversation_id":"v8dwhdgwrjtw","turn_id":17,"agent_id":"assistant","call_id":"call-8","name":"start_job","input":{"command":"echo cleaned"}}',1791908461.0);
INSERT INTO "event" VALUES(188,'chat.message.created','v8dwhdgwrjtw','{"id":2,"conversation_id":"v8dwhdgwrjtw","kind":"ask","author_id":null,"author_name":"","text":"May I run this for Ada?\n\n```sh\necho cleaned\n```","glance":null,"label":"For an operator to decide, within 5 min","state":null,"card":"","buttons":[{"label":"Approve","action":"answer:azvz5ev6a0sq:0"},{"label":"Reject","action":"answer:azvz5ev6a0sq:1"}],"pings":["chat:ada"],"files":[],"turn_id":17,"subject_id":"azvz5ev6a0sq","deleted":false,"revision":0,"created_at":"2026-10-13T16:21:01.000+00:00"}',1791908461.0);
INSERT INTO "event" VALUES(189,'chat.ask.changed','v8dwhdgwrjtw','{"conversation_id":"v8dwhdgwrjtw","ask_id":"azvz5ev6a0sq","kind":"approval","status":"open"}',1791908461.0);
INSERT INTO "event" VALUES(190,'approval_required','v8dwhdgwrjtw','{"conversation_id":"v8dwhdgwrjtw","turn_id":17,"ask_id":"azvz5ev6a0sq","command":"echo cleaned","expires_at":"2026-10-13T16:26:01.000+00:00"}',1791908461.0);
CREATE TABLE job (
	id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	requester_id TEXT NOT NULL, 
	operator BOOLEAN NOT NULL, 
	turn_id INTEGER, 
	command TEXT NOT NULL, 
	workdir VARCHAR NOT NULL, 
	environment JSON NOT NULL, 
	host VARCHAR NOT NULL, 
	launched BOOLEAN NOT NULL, 
	unwatched BOOLEAN NOT NULL, 
	stopping BOOLEAN NOT NULL, 
	stall_reported BOOLEAN NOT NULL, 
	away_since FLOAT, 
	away_reported BOOLEAN NOT NULL, 
	tail TEXT NOT NULL, 
	outlook JSON NOT NULL, 
	exit_code INTEGER, 
	exit_signal INTEGER, 
	started_at FLOAT NOT NULL, 
	ended_at FLOAT, 
	PRIMARY KEY (id)
);
INSERT INTO "job" VALUES('jsaygpsz1c47','v530007r1g55','assistant','chat:ada',1,13,'until [ -e go ]; do sleep 0.02; done; echo built','.','{}','here',1,0,0,0,NULL,0,'','{}',NULL,NULL,1791908460.0,NULL);
CREATE TABLE member (
	conversation_id VARCHAR NOT NULL, 
	person_id TEXT NOT NULL, 
	PRIMARY KEY (conversation_id, person_id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "member" VALUES('vf1acr788xed','chat:ada');
INSERT INTO "member" VALUES('v2am2p2ez7g6','chat:ada');
INSERT INTO "member" VALUES('vdh8xqt2p12s','chat:ada');
INSERT INTO "member" VALUES('vxfqezmyry8m','chat:ada');
INSERT INTO "member" VALUES('vrb94jsmpt47','chat:ada');
INSERT INTO "member" VALUES('vek7vzyrw68b','chat:ada');
INSERT INTO "member" VALUES('v530007r1g55','chat:ada');
INSERT INTO "member" VALUES('vmfrmsmjhb1c','chat:ada');
INSERT INTO "member" VALUES('vsdehvn5fr09','chat:ada');
INSERT INTO "member" VALUES('vq21b7854xxj','chat:ada');
INSERT INTO "member" VALUES('v8dwhdgwrjtw','chat:ada');
CREATE TABLE message (
	conversation_id VARCHAR NOT NULL, 
	number INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	author_id TEXT, 
	author_name TEXT NOT NULL, 
	text TEXT NOT NULL, 
	label TEXT NOT NULL, 
	state VARCHAR, 
	card TEXT NOT NULL, 
	buttons JSON NOT NULL, 
	pings JSON NOT NULL, 
	files JSON NOT NULL, 
	turn_id INTEGER, 
	subject_id VARCHAR, 
	deleted BOOLEAN NOT NULL, 
	created_at FLOAT NOT NULL, 
	revision INTEGER NOT NULL, 
	outbox TEXT, 
	receipts JSON NOT NULL, 
	failure TEXT, 
	PRIMARY KEY (conversation_id, number), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "message" VALUES('vf1acr788xed',1,'person','chat:ada','Ada','import it','',NULL,'','[]','[]','[]',NULL,NULL,0,1791907920.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vf1acr788xed',2,'reply','assistant','','Importing.','','waiting','','[]','[]','[]',1,'cxd4d8785sma',0,1791907920.0,2,NULL,'[["0","d03b8e6124250f05"]]',NULL);
INSERT INTO "message" VALUES('vf1acr788xed',3,'status','assistant','','Half way.','','waiting','⏳ Waiting on the import · held until someone writes (2 of 3 stages left)','[["Check now","now:cxd4d8785sma"],["Snooze","snooze:cxd4d8785sma:1791908040"],["Cancel","cancel:cxd4d8785sma"]]','[]','[]',2,'cxd4d8785sma',0,1791907980.0,1,NULL,'[["1","b0a87940943a1891"]]',NULL);
INSERT INTO "message" VALUES('vf1acr788xed',4,'notice',NULL,'','⏸ The check-in on the import was due, but I have reached the limit of 1 turn without a message from a person. Send a message to carry on.','',NULL,'','[]','[["chat:ada","Ada"]]','[]',NULL,NULL,0,1791908040.0,0,NULL,'[["2","a1f5cfbce83af8cf"]]',NULL);
INSERT INTO "message" VALUES('v2am2p2ez7g6',1,'person','chat:ada','Ada','back it up','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908040.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('v2am2p2ez7g6',2,'reply','assistant','','Backing up.','','waiting','⏳ Waiting on the backup · put off until the question is answered (2 of 3 stages left)','[["Check now","now:cjcx8091xmaq"],["Snooze","snooze:cjcx8091xmaq:1791908100"],["Cancel","cancel:cjcx8091xmaq"]]','[]','[]',4,'cjcx8091xmaq',0,1791908040.0,1,NULL,'[["3","0f4581412b644d1d"]]',NULL);
INSERT INTO "message" VALUES('v2am2p2ez7g6',3,'person','chat:ada','Ada','and tidy up','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908040.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('v2am2p2ez7g6',4,'reply','assistant','','Which disk?','','needs_answer','','[]','[["chat:ada","Ada"]]','[]',5,NULL,0,1791908040.0,0,NULL,'[["4","6a2cd29d35203d12"]]',NULL);
INSERT INTO "message" VALUES('vdh8xqt2p12s',1,'person','chat:ada','Ada','render it','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908100.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vdh8xqt2p12s',2,'reply','assistant','','Rendering.','','waiting','','[]','[]','[]',7,'cyxnaq3svn07',0,1791908100.0,1,NULL,'[["5","7a05a25cebf7c504"]]',NULL);
INSERT INTO "message" VALUES('vdh8xqt2p12s',3,'notice',NULL,'','⚠️ I could not check on the render: The key was refused.

Press Retry, or say “checkin retry”.','','failed','','[["Retry","retry:8"]]','[["chat:ada","Ada"]]','[]',8,NULL,0,1791908160.0,0,NULL,'[["6","908aa6ea18959265"]]',NULL);
INSERT INTO "message" VALUES('vxfqezmyry8m',1,'person','chat:ada','Ada','write digests','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908160.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vxfqezmyry8m',2,'reply','assistant','','Scheduled.','','done','','[]','[]','[]',9,NULL,0,1791908160.0,0,NULL,'[["7","2f305e07106d4b17"]]',NULL);
INSERT INTO "message" VALUES('vxfqezmyry8m',3,'reply','assistant','','A digest.','','done','','[]','[]','[]',10,NULL,0,1791908280.0,0,NULL,'[["8","92514e4b776d193d"]]',NULL);
INSERT INTO "message" VALUES('vxfqezmyry8m',4,'notice',NULL,'','⏸ The scheduled work “write the digest” was due, but I have reached the limit of 1 turn without a message from a person. Send a message to carry on.','',NULL,'','[]','[["chat:ada","Ada"]]','[]',NULL,NULL,0,1791908400.0,0,NULL,'[["9","ef470d9ab112882a"]]',NULL);
INSERT INTO "message" VALUES('vrb94jsmpt47',1,'person','chat:ada','Ada','remind me in 1 minute to stretch','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908400.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vrb94jsmpt47',2,'notice',NULL,'','I will remind you: “stretch”, 09:21 today (America/Los_Angeles), in 1 min.','',NULL,'','[["Cancel","unschedule:s1aqhp33gq3m"]]','[]','[]',NULL,'s1aqhp33gq3m',0,1791908400.0,0,NULL,'[["10","7db86ffea6252923"]]',NULL);
INSERT INTO "message" VALUES('vrb94jsmpt47',3,'reminder','assistant','','⏰ stretch','',NULL,'','[["Snooze","again:s1aqhp33gq3m:3"],["Done","done:s1aqhp33gq3m:3"]]','[["chat:ada","Ada"]]','[]',NULL,'s1aqhp33gq3m',0,1791908460.0,0,NULL,'[["11","00b394287f649242"]]',NULL);
INSERT INTO "message" VALUES('vrb94jsmpt47',4,'person','chat:ada','Ada','remind me in 3 hours to drink','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908460.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vrb94jsmpt47',5,'notice',NULL,'','I will remind you: “drink”, 12:21 today (America/Los_Angeles), in 3 h.','',NULL,'','[["Cancel","unschedule:s5e2w3qfqhrk"]]','[]','[]',NULL,'s5e2w3qfqhrk',0,1791908460.0,0,NULL,'[["12","4fd1642e08351d63"]]',NULL);
INSERT INTO "message" VALUES('vek7vzyrw68b',1,'person','chat:ada','Ada','deploy it','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908460.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vek7vzyrw68b',2,'reply','assistant','','Deploying.','','waiting','⏳ Waiting on the deploy · next look [10:21 PDT](time:1791912060) (2 of 3 stages left)','[["Check now","now:cpsp1kjx70cc"],["Snooze","snooze:cpsp1kjx70cc:1791912060"],["Cancel","cancel:cpsp1kjx70cc"]]','[]','[]',12,'cpsp1kjx70cc',0,1791908460.0,0,NULL,'[["13","ba3eafc5eee0f9e5"]]',NULL);
INSERT INTO "message" VALUES('v530007r1g55',1,'person','chat:ada','Ada','build it','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908460.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('v530007r1g55',2,'ask',NULL,'','May I run this for Ada?

```sh
until [ -e go ]; do sleep 0.02; done; echo built
```','Approved by Ada',NULL,'','[]','[["chat:ada","Ada"]]','[]',13,'aqyza0ds56wn',0,1791908460.0,1,NULL,'[["14","550699c8825c904c"]]',NULL);
INSERT INTO "message" VALUES('v530007r1g55',3,'reply','assistant','','Building.','','waiting','⏳ Waiting on the build · next look [10:21 PDT](time:1791912060) (2 of 3 stages left)','[["Check now","now:cke77xrrq9p4"],["Snooze","snooze:cke77xrrq9p4:1791912060"],["Cancel","cancel:cke77xrrq9p4"]]','[]','[]',13,'cke77xrrq9p4',0,1791908460.0,0,NULL,'[["15","fe8b7c6064139478"]]',NULL);
INSERT INTO "message" VALUES('vmfrmsmjhb1c',1,'person','chat:ada','Ada','/checkin watch file later.txt every 1s','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908460.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vmfrmsmjhb1c',2,'card','assistant','','I will keep an eye on it, and tell you when something happens.','',NULL,'👁 Watching for later.txt to exist · until [Wed 14 Oct 09:21 PDT](time:1791994860) (every 1 s)  
The file does not exist.','[["Check now","now:cs9j87qrrbpj"],["Snooze","snooze:cs9j87qrrbpj:1791994860"],["Cancel","cancel:cs9j87qrrbpj"]]','[]','[]',NULL,'cs9j87qrrbpj',0,1791908460.0,1,NULL,'[["16","3823458cc391db6b"]]',NULL);
INSERT INTO "message" VALUES('vsdehvn5fr09',1,'person','chat:ada','Ada','/checkin watch file found.txt every 1s','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908460.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vsdehvn5fr09',2,'card','assistant','','I will keep an eye on it, and tell you when something happens.','',NULL,'👁 Watching for found.txt to exist · until [Wed 14 Oct 09:21 PDT](time:1791994860) (every 1 s)  
The file does not exist.','[["Check now","now:crs4kr9rp4ft"],["Snooze","snooze:crs4kr9rp4ft:1791994860"],["Cancel","cancel:crs4kr9rp4ft"]]','[]','[]',NULL,'crs4kr9rp4ft',0,1791908460.0,1,NULL,'[["17","d2369627a91722c7"]]',NULL);
INSERT INTO "message" VALUES('vsdehvn5fr09',3,'person','chat:ada','Ada','think hard','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908460.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vq21b7854xxj',1,'person','chat:ada','Ada','migrate it','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908461.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vq21b7854xxj',2,'person','chat:ada','Ada','stop checking','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908461.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('vq21b7854xxj',3,'notice',NULL,'','Stopped checking. The reply in progress will set no check-in.','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908461.0,0,NULL,'[["18","2b4b7b57005560bf"]]',NULL);
INSERT INTO "message" VALUES('v8dwhdgwrjtw',1,'person','chat:ada','Ada','clean up','',NULL,'','[]','[]','[]',NULL,NULL,0,1791908461.0,0,NULL,'[]',NULL);
INSERT INTO "message" VALUES('v8dwhdgwrjtw',2,'ask',NULL,'','May I run this for Ada?

```sh
echo cleaned
```','For an operator to decide, within 5 min',NULL,'','[["Approve","answer:azvz5ev6a0sq:0"],["Reject","answer:azvz5ev6a0sq:1"]]','[["chat:ada","Ada"]]','[]',17,'azvz5ev6a0sq',0,1791908461.0,0,NULL,'[["19","6f2423a8e068b660"]]',NULL);
CREATE TABLE node (
	id TEXT NOT NULL, 
	host VARCHAR NOT NULL, 
	lease_until FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE person (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	zone VARCHAR, 
	zone_chosen BOOLEAN NOT NULL, 
	role TEXT, 
	direct_conversation_id VARCHAR, 
	pairing_code VARCHAR, 
	pairing_expires_at FLOAT, 
	PRIMARY KEY (id)
);
INSERT INTO "person" VALUES('chat:ada','Ada','America/Los_Angeles',0,NULL,NULL,NULL,NULL);
CREATE TABLE receipt (
	"key" TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "receipt" VALUES('chat:0',1791907920.0);
INSERT INTO "receipt" VALUES('chat:1',1791908040.0);
INSERT INTO "receipt" VALUES('chat:2',1791908040.0);
INSERT INTO "receipt" VALUES('chat:3',1791908100.0);
INSERT INTO "receipt" VALUES('chat:4',1791908160.0);
INSERT INTO "receipt" VALUES('chat:5',1791908400.0);
INSERT INTO "receipt" VALUES('chat:6',1791908460.0);
INSERT INTO "receipt" VALUES('chat:7',1791908460.0);
INSERT INTO "receipt" VALUES('chat:8',1791908460.0);
INSERT INTO "receipt" VALUES('chat:9',1791908460.0);
INSERT INTO "receipt" VALUES('chat:10',1791908460.0);
INSERT INTO "receipt" VALUES('chat:11',1791908460.0);
INSERT INTO "receipt" VALUES('chat:12',1791908460.0);
INSERT INTO "receipt" VALUES('chat:13',1791908461.0);
INSERT INTO "receipt" VALUES('chat:14',1791908461.0);
INSERT INTO "receipt" VALUES('chat:15',1791908461.0);
CREATE TABLE report (
	id TEXT NOT NULL, 
	reply TEXT NOT NULL, 
	reason VARCHAR NOT NULL, 
	note TEXT NOT NULL, 
	version VARCHAR NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE schedule (
	id TEXT NOT NULL, 
	conversation_id VARCHAR NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	requester_id TEXT NOT NULL, 
	operator BOOLEAN NOT NULL, 
	kind TEXT NOT NULL, 
	text TEXT NOT NULL, 
	due_at FLOAT NOT NULL, 
	rule VARCHAR, 
	zone VARCHAR, 
	status TEXT NOT NULL, 
	created_at FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "schedule" VALUES('scj7720xx83c','vxfqezmyry8m','assistant','chat:ada',1,'work','write the digest',1791908520.0,'every:120','America/Los_Angeles','held',1791908160.0);
INSERT INTO "schedule" VALUES('s1aqhp33gq3m','vrb94jsmpt47','assistant','chat:ada',1,'words','stretch',1791908460.0,NULL,'America/Los_Angeles','fired',1791908400.0);
INSERT INTO "schedule" VALUES('s5e2w3qfqhrk','vrb94jsmpt47','assistant','chat:ada',1,'words','drink',1791919260.0,NULL,'America/Los_Angeles','armed',1791908460.0);
CREATE TABLE seat (
	conversation_id VARCHAR NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	joined BOOLEAN NOT NULL, 
	muted BOOLEAN NOT NULL, 
	model TEXT, 
	check_ins_used INTEGER NOT NULL, 
	session VARCHAR, 
	session_turn INTEGER NOT NULL, 
	PRIMARY KEY (conversation_id, agent_id), 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "seat" VALUES('vf1acr788xed','assistant',0,0,NULL,2,NULL,0);
INSERT INTO "seat" VALUES('v2am2p2ez7g6','assistant',0,0,NULL,0,NULL,0);
INSERT INTO "seat" VALUES('vdh8xqt2p12s','assistant',0,0,NULL,1,NULL,0);
INSERT INTO "seat" VALUES('vxfqezmyry8m','assistant',0,0,NULL,0,NULL,0);
INSERT INTO "seat" VALUES('vek7vzyrw68b','assistant',0,0,NULL,1,NULL,0);
INSERT INTO "seat" VALUES('v530007r1g55','assistant',0,0,NULL,1,NULL,0);
INSERT INTO "seat" VALUES('vsdehvn5fr09','assistant',0,0,NULL,0,NULL,0);
INSERT INTO "seat" VALUES('vq21b7854xxj','assistant',0,0,NULL,0,NULL,0);
INSERT INTO "seat" VALUES('v8dwhdgwrjtw','assistant',0,0,NULL,0,NULL,0);
CREATE TABLE setting (
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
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
INSERT INTO "step" VALUES(1,'vf1acr788xed',1,'schedule_check_in','{"delay_seconds":60,"waiting_on":"the import","reason":"2 of 3 stages left"}','Check-in cxd4d8785sma is set for 2026-10-13T16:13:00.000+00:00, in 1 min.',0);
INSERT INTO "step" VALUES(2,'vf1acr788xed',2,'schedule_check_in','{"delay_seconds":60,"waiting_on":"the import","reason":"2 of 3 stages left"}','Check-in cxd4d8785sma is set for 2026-10-13T16:14:00.000+00:00, in 1 min.',0);
INSERT INTO "step" VALUES(3,'v2am2p2ez7g6',4,'schedule_check_in','{"delay_seconds":60,"waiting_on":"the backup","reason":"2 of 3 stages left"}','Check-in cjcx8091xmaq is set for 2026-10-13T16:15:00.000+00:00, in 1 min.',0);
INSERT INTO "step" VALUES(4,'vdh8xqt2p12s',7,'schedule_check_in','{"delay_seconds":60,"waiting_on":"the render","reason":"2 of 3 stages left"}','Check-in cyxnaq3svn07 is set for 2026-10-13T16:16:00.000+00:00, in 1 min.',0);
INSERT INTO "step" VALUES(5,'vxfqezmyry8m',9,'create_schedule','{"text":"write the digest","when":"every 2 minutes","kind":"work"}','Scheduled: scj7720xx83c (work), every 2 min, next 09:18 today (America/Los_Angeles): write the digest',0);
INSERT INTO "step" VALUES(6,'vek7vzyrw68b',12,'schedule_check_in','{"delay_seconds":3600,"waiting_on":"the deploy","reason":"2 of 3 stages left"}','Check-in cpsp1kjx70cc is set for 2026-10-13T17:21:00.000+00:00, in 1 h.',0);
INSERT INTO "step" VALUES(7,'v530007r1g55',13,'start_job','{"command":"until [ -e go ]; do sleep 0.02; done; echo built"}','Job jsaygpsz1c47 has started, and its exit will wake you.',0);
INSERT INTO "step" VALUES(8,'v530007r1g55',13,'schedule_check_in','{"delay_seconds":3600,"waiting_on":"the build","reason":"2 of 3 stages left"}','Check-in cke77xrrq9p4 is set for 2026-10-13T17:21:00.000+00:00, in 1 h.',0);
CREATE TABLE transition (
	id INTEGER NOT NULL, 
	subject_id VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	why TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "transition" VALUES(1,'cxd4d8785sma','armed','for 2026-10-13T16:13:00.000+00:00: 2 of 3 stages left',1791907920.0);
INSERT INTO "transition" VALUES(2,'cxd4d8785sma','queued','came due',1791907980.0);
INSERT INTO "transition" VALUES(3,'cxd4d8785sma','looking','turn 2',1791907980.0);
INSERT INTO "transition" VALUES(4,'cxd4d8785sma','armed','for 2026-10-13T16:14:00.000+00:00: 2 of 3 stages left',1791907980.0);
INSERT INTO "transition" VALUES(5,'cxd4d8785sma','queued','came due',1791908040.0);
INSERT INTO "transition" VALUES(6,'cxd4d8785sma','held','the turn limit',1791908040.0);
INSERT INTO "transition" VALUES(7,'cjcx8091xmaq','armed','for 2026-10-13T16:15:00.000+00:00: 2 of 3 stages left',1791908040.0);
INSERT INTO "transition" VALUES(8,'cjcx8091xmaq','queued','came due',1791908100.0);
INSERT INTO "transition" VALUES(9,'cjcx8091xmaq','put_off','a question is unanswered',1791908100.0);
INSERT INTO "transition" VALUES(10,'cyxnaq3svn07','armed','for 2026-10-13T16:16:00.000+00:00: 2 of 3 stages left',1791908100.0);
INSERT INTO "transition" VALUES(11,'cyxnaq3svn07','queued','came due',1791908160.0);
INSERT INTO "transition" VALUES(12,'cyxnaq3svn07','looking','turn 8',1791908160.0);
INSERT INTO "transition" VALUES(13,'cyxnaq3svn07','ended','the agent failed: The key was refused.',1791908160.0);
INSERT INTO "transition" VALUES(14,'scj7720xx83c','armed','created',1791908160.0);
INSERT INTO "transition" VALUES(15,'scj7720xx83c','armed','came due',1791908280.0);
INSERT INTO "transition" VALUES(16,'scj7720xx83c','armed','came due',1791908400.0);
INSERT INTO "transition" VALUES(17,'scj7720xx83c','held','the turn limit',1791908400.0);
INSERT INTO "transition" VALUES(18,'s1aqhp33gq3m','armed','created',1791908400.0);
INSERT INTO "transition" VALUES(19,'s1aqhp33gq3m','fired','came due',1791908460.0);
INSERT INTO "transition" VALUES(20,'s5e2w3qfqhrk','armed','created',1791908460.0);
INSERT INTO "transition" VALUES(21,'cpsp1kjx70cc','armed','for 2026-10-13T17:21:00.000+00:00: 2 of 3 stages left',1791908460.0);
INSERT INTO "transition" VALUES(22,'jsaygpsz1c47','started','',1791908460.0);
INSERT INTO "transition" VALUES(23,'cke77xrrq9p4','armed','for 2026-10-13T17:21:00.000+00:00: 2 of 3 stages left',1791908460.0);
INSERT INTO "transition" VALUES(24,'cs9j87qrrbpj','armed','for 2026-10-14T16:21:00.000+00:00: every 1 s',1791908460.0);
INSERT INTO "transition" VALUES(25,'crs4kr9rp4ft','armed','for 2026-10-14T16:21:00.000+00:00: every 1 s',1791908460.0);
INSERT INTO "transition" VALUES(26,'crs4kr9rp4ft','queued','The file exists.',1791908461.0);
CREATE TABLE turn (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	conversation_id VARCHAR NOT NULL, 
	agent_id VARCHAR NOT NULL, 
	cause TEXT NOT NULL, 
	requester_id TEXT NOT NULL, 
	operator BOOLEAN NOT NULL, 
	text TEXT NOT NULL, 
	files JSON NOT NULL, 
	message_number INTEGER, 
	progress_number INTEGER, 
	stuck_number INTEGER, 
	check_in_id VARCHAR, 
	job_id VARCHAR, 
	schedule_id VARCHAR, 
	due_at FLOAT, 
	bad_news BOOLEAN NOT NULL, 
	steer BOOLEAN NOT NULL, 
	stops JSON NOT NULL, 
	met_limit BOOLEAN NOT NULL, 
	status TEXT NOT NULL, 
	node VARCHAR, 
	claims INTEGER NOT NULL, 
	prompt TEXT NOT NULL, 
	reply TEXT NOT NULL, 
	tokens_in INTEGER NOT NULL, 
	tokens_out INTEGER NOT NULL, 
	created_at FLOAT NOT NULL, 
	started_at FLOAT, 
	ended_at FLOAT, 
	FOREIGN KEY(conversation_id) REFERENCES conversation (id)
);
INSERT INTO "turn" VALUES(1,'vf1acr788xed','assistant','person','chat:ada',1,'import it','[]',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,'[]',0,'done','nzter732geg5',1,'Ada: import it','Importing.

State: waiting',100,10,1791907920.0,1791907920.0,1791907920.0);
INSERT INTO "turn" VALUES(2,'vf1acr788xed','assistant','check_in','chat:ada',1,'','[]',NULL,NULL,NULL,'cxd4d8785sma',NULL,NULL,1791907980.0,0,0,'[]',0,'done','nzter732geg5',1,'[Check-in due] You are waiting on: the import
The wait began 1 min ago. Why this time: 2 of 3 stages left
Look now. Say what you are waiting on, its state with evidence, and a new estimate. Then carry on, schedule the next check-in, or report the problem.','Half way.

State: waiting',100,10,1791907980.0,1791907980.0,1791907980.0);
INSERT INTO "turn" VALUES(3,'vf1acr788xed','assistant','check_in','chat:ada',1,'','[]',NULL,NULL,NULL,'cxd4d8785sma',NULL,NULL,1791908040.0,0,0,'[]',0,'cancelled',NULL,0,'','',0,0,1791908040.0,NULL,1791908040.0);
INSERT INTO "turn" VALUES(4,'v2am2p2ez7g6','assistant','person','chat:ada',1,'back it up','[]',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,'[]',0,'done','nzter732geg5',1,'Ada: back it up','Backing up.

State: waiting',100,10,1791908040.0,1791908040.0,1791908040.0);
INSERT INTO "turn" VALUES(5,'v2am2p2ez7g6','assistant','person','chat:ada',1,'and tidy up','[]',3,NULL,NULL,NULL,NULL,NULL,NULL,0,0,'[]',0,'done','nzter732geg5',1,'Ada: and tidy up','Which disk?

State: needs answer',100,10,1791908040.0,1791908040.0,1791908040.0);
INSERT INTO "turn" VALUES(6,'v2am2p2ez7g6','assistant','check_in','chat:ada',1,'','[]',NULL,NULL,NULL,'cjcx8091xmaq',NULL,NULL,1791908100.0,0,0,'[]',0,'cancelled',NULL,0,'','',0,0,1791908100.0,NULL,1791908100.0);
INSERT INTO "turn" VALUES(7,'vdh8xqt2p12s','assistant','person','chat:ada',1,'render it','[]',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,'[]',0,'done','nzter732geg5',1,'Ada: render it','Rendering.

State: waiting',100,10,1791908100.0,1791908100.0,1791908100.0);
INSERT INTO "turn" VALUES(8,'vdh8xqt2p12s','assistant','check_in','chat:ada',1,'','[]',NULL,NULL,NULL,'cyxnaq3svn07',NULL,NULL,1791908160.0,0,0,'[]',0,'failed','nzter732geg5',1,'[Check-in due] You are waiting on: the render
The wait began 1 min ago. Why this time: 2 of 3 stages left
Look now. Say what you are waiting on, its state with evidence, and a new estimate. Then carry on, schedule the next check-in, or report the problem.','',0,0,1791908160.0,1791908160.0,1791908160.0);
INSERT INTO "turn" VALUES(9,'vxfqezmyry8m','assistant','person','chat:ada',1,'write digests','[]',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,'[]',0,'done','nzter732geg5',1,'Ada: write digests','Scheduled.

State: done',100,10,1791908160.0,1791908160.0,1791908160.0);
INSERT INTO "turn" VALUES(10,'vxfqezmyry8m','assistant','schedule','chat:ada',1,'write the digest','[]',NULL,NULL,NULL,NULL,NULL,'scj7720xx83c',1791908280.0,0,0,'[]',0,'done','nzter732geg5',1,'[Scheduled work, set by Ada] write the digest
Do it now. If there is nothing worth saying, reply only `NO_REPLY`.','A digest.

State: done',100,10,1791908280.0,1791908280.0,1791908280.0);
INSERT INTO "turn" VALUES(11,'vxfqezmyry8m','assistant','schedule','chat:ada',1,'write the digest','[]',NULL,NULL,NULL,NULL,NULL,'scj7720xx83c',1791908400.0,0,0,'[]',0,'cancelled',NULL,0,'','',0,0,1791908400.0,NULL,1791908400.0);
INSERT INTO "turn" VALUES(12,'vek7vzyrw68b','assistant','person','chat:ada',1,'deploy it','[]',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,'[]',0,'done','nzter732geg5',1,'Ada: deploy it','Deploying.

State: waiting',100,10,1791908460.0,1791908460.0,1791908460.0);
INSERT INTO "turn" VALUES(13,'v530007r1g55','assistant','person','chat:ada',1,'build it','[]',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,'[]',0,'done','nzter732geg5',1,'Ada: build it','Building.

State: waiting',100,10,1791908460.0,1791908460.0,1791908460.0);
INSERT INTO "turn" VALUES(14,'vsdehvn5fr09','assistant','person','chat:ada',1,'think hard','[]',3,NULL,NULL,NULL,NULL,NULL,NULL,0,0,'[]',0,'running','nzter732geg5',1,'Ada: think hard','',0,0,1791908460.0,1791908460.0,NULL);
INSERT INTO "turn" VALUES(15,'vsdehvn5fr09','assistant','watch','chat:ada',1,'The file exists.','[]',NULL,NULL,NULL,'crs4kr9rp4ft',NULL,NULL,NULL,0,0,'[]',0,'queued',NULL,0,'','',0,0,1791908461.0,NULL,NULL);
INSERT INTO "turn" VALUES(16,'vq21b7854xxj','assistant','person','chat:ada',1,'migrate it','[]',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,'[""]',0,'running','nzter732geg5',1,'Ada: migrate it','',0,0,1791908461.0,1791908461.0,NULL);
INSERT INTO "turn" VALUES(17,'v8dwhdgwrjtw','assistant','person','chat:ada',1,'clean up','[]',1,NULL,NULL,NULL,NULL,NULL,NULL,0,0,'[]',0,'running','nzter732geg5',1,'Ada: clean up','',0,0,1791908461.0,1791908461.0,NULL);
CREATE INDEX ix_person_pairing_expires_at ON person (pairing_expires_at);
CREATE INDEX ix_person_pairing_code ON person (pairing_code);
CREATE INDEX ix_conversation_updated_at ON conversation (updated_at);
CREATE UNIQUE INDEX conversation_address ON conversation (platform, address);
CREATE INDEX conversation_channel ON conversation (platform, channel);
CREATE INDEX ix_job_conversation_id ON job (conversation_id);
CREATE INDEX job_running ON job (host) WHERE ended_at IS NULL;
CREATE INDEX ix_duration_series ON duration (series);
CREATE INDEX ix_receipt_at ON receipt (at);
CREATE INDEX ix_transition_subject_id ON transition (subject_id);
CREATE INDEX message_outbox ON message (conversation_id, number) WHERE outbox IS NOT NULL;
CREATE UNIQUE INDEX turn_running ON turn (conversation_id) WHERE status = 'running';
CREATE INDEX turn_queued ON turn (conversation_id) WHERE status = 'queued';
CREATE INDEX turn_history ON turn (conversation_id, started_at);
CREATE INDEX ix_step_turn_id ON step (turn_id);
CREATE INDEX ix_step_conversation_id ON step (conversation_id);
CREATE INDEX check_in_probe ON check_in (probe_at) WHERE probe_at IS NOT NULL;
CREATE INDEX check_in_conversation ON check_in (conversation_id, status);
CREATE INDEX check_in_due ON check_in (due_at) WHERE status = 'armed';
CREATE INDEX check_in_requester ON check_in (requester_id, status);
CREATE INDEX schedule_conversation ON schedule (conversation_id, status);
CREATE INDEX schedule_due ON schedule (due_at) WHERE status = 'armed';
CREATE INDEX schedule_requester ON schedule (requester_id, status);
CREATE INDEX ask_conversation ON ask (conversation_id, status);
CREATE INDEX ix_ask_turn_id ON ask (turn_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turn',17);
INSERT INTO "sqlite_sequence" VALUES('event',190);
COMMIT;
