"""The replay tool, on recordings written here and a type with known faults."""

import json
import socket
from datetime import datetime

import pytest

from gitstate.sdk import Field, Live, Query
from gitstate_aws import catalog
from gitstate_aws.resource import NamedResource
from tests.replay.__main__ import main


class Table(NamedResource):
    name = "aws.table"
    example = "orders: {type: aws.table, key: {name: orders}}"
    key = {"name": Field({"type": "string"}, "")}
    properties = {"hash_key": Field({"type": "string", "pattern": "^[a-z0-9]+$"}, "")}
    service = "dynamodb"
    absent = ("ResourceNotFoundException",)
    create = change = remove = None

    def scan(self):
        return [Query({"name": name}) for name in self.api.items("ListTables", "TableNames")]

    def read(self, query):
        table = self.api.get("DescribeTable", TableName=query.key["name"]).get("Table")
        if table is None or table["TableName"] != query.key["name"]:
            return None
        self.seen.append(table)
        return Live(table["TableName"], None, {"hash_key": table["KeySchema"][0]["AttributeName"]})


def table(name, status="ACTIVE", key="id", **more):
    return {"TableName": name, "TableStatus": status, "KeySchema": [{"AttributeName": key, "KeyType": "HASH"}], **more}


def made_in(year):
    return {"CreationDateTime": {"__class__": "datetime", "year": year, "month": 1, "day": 1}}


@pytest.fixture
def replay(tmp_path, monkeypatch, capsys):
    def run(*calls, snapshots=None):
        for number, (operation, data) in enumerate(calls):
            reply = {"status_code": 400 if "Error" in data else 200, "data": data}
            (tmp_path / f"dynamodb.{operation}_{number}.json").write_text(json.dumps(reply))
        if snapshots:
            content = {"test_it.py::test_it": {"recorded-date": "01-02-2024, 10:00:00", "recorded-content": snapshots}}
            (tmp_path / "test_dynamodb.snapshot.json").write_text(json.dumps(content))
        return main([str(tmp_path), "table", "--verbose"]), capsys.readouterr().out

    monkeypatch.setattr(catalog, "type_named", {Table.name: Table}.get)
    monkeypatch.setattr(Table, "seen", [], raising=False)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it opened a socket"))
    return run


def test_it_counts_distinct_objects_by_state_whichever_call_gave_them(replay):
    status, out = replay(
        ("DescribeTable", {"Table": table("a")}),
        ("DescribeTable", {"Table": table("a")}),
        ("CreateTable", {"TableDescription": table("b", "CREATING")}),
        ("DescribeTable", {"Error": {"Code": "ResourceNotFoundException"}}),
    )
    assert status == 0
    assert "aws.table: 2 parsed as TableDescription (1 ACTIVE, 1 CREATING), 1 other replies" in out


def test_a_crash_on_the_reply_to_a_delete_fails_and_names_its_recording(replay):
    status, out = replay(("DeleteTable", {"TableDescription": {"TableName": "a", "TableStatus": "DELETING"}}))
    assert status == 1
    assert "CRASH (1) KeyError: 'KeySchema'" in out
    assert "dynamodb.DeleteTable_0.json (DELETING)" in out


def test_a_snapshot_is_matched_by_shape_and_restored(replay):
    hidden = {"TableArn": "arn:<partition>:dynamodb:<region>:111111111111:table/<name:1>", "ItemCount": "<count>"}
    recorded = table("<name:1>", "UPDATING", CreationDateTime="datetime", TableId={"parsed": [1]}, **hidden)
    status, out = replay(snapshots={"update": {"TableDescription": recorded}, "other": {"Table": {"Legs": 4}}})
    assert status == 0
    assert "1 parsed as TableDescription (1 UPDATING), 0 other replies" in out
    seen = next(each for each in Table.seen if each["TableName"] == "name-1")
    assert seen["TableArn"] == "arn:aws:dynamodb:us-east-1:123456789012:table/name-1"
    assert (seen["ItemCount"], seen["TableId"], seen["CreationDateTime"].year) == (1, '{"parsed": [1]}', 2024)


def test_a_recording_that_lacks_a_required_member_is_excused(replay):
    status, out = replay(("DescribeTable", {"Table": table("a") | {"KeySchema": [{"KeyType": "HASH"}]}}))
    assert status == 0
    assert "trimmed: the model requires that member" in out


@pytest.mark.parametrize(
    ("year", "state", "expected"), [(2016, "ACTIVE", 0), (2024, "ACTIVE", 1), (2016, "DELETING", 1)]
)
def test_only_a_settled_object_from_before_a_member_existed_is_excused_as_old(replay, year, state, expected):
    without = {"TableName": "a", "TableStatus": state, **made_in(year)}
    status, out = replay(
        ("DescribeTable", {"Table": without}), ("DescribeTable", {"Table": table("b", **made_in(2020))})
    )
    assert (status, ": old: " in out) == (expected, not expected)


@pytest.mark.parametrize(("time", "expected"), [("2024-01-02T1x:00Z", 0), ("2 Jan 2024 10:00", 1)])
def test_only_a_time_that_nothing_can_read_is_excused_as_edited(replay, monkeypatch, time, expected):
    monkeypatch.setattr(Table, "contents", lambda self, live: live.id == "a" and datetime.fromisoformat(time))
    status, out = replay(("DescribeTable", {"Table": table("a")}))
    assert (status, ": edited: " in out) == (expected, not expected)


def test_a_value_that_config_would_refuse_is_reported_and_is_no_crash(replay):
    status, out = replay(("DescribeTable", {"Table": table("a", key="Order Id")}))
    assert status == 0
    assert "misfit (1) hash_key: must match `^[a-z0-9]+$`\n      Order Id in dynamodb.DescribeTable_0.json" in out


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [(None, "table", "there are no recordings"), ("{", "table", "can't read"), ("{}", "chair", "no AWS type named")],
)
def test_bad_input_is_refused(replay, tmp_path, capsys, content, name, message):
    if content:
        (tmp_path / "dynamodb.DescribeTable_1.json").write_text(content)
    with pytest.raises(SystemExit, match="2"):
        main([str(tmp_path), name])
    assert message in capsys.readouterr().err
