from tests.support.service import serving


async def test_budgets_are_set_in_numbers_or_words_and_each_change_is_in_the_trail(tmp_path):
    async with serving(tmp_path) as api:

        async def put(scope, limit):
            async with api.http.put(f"/api/budgets/{scope}", json={"limit": limit}) as answer:
                return answer.status, await answer.json()

        for wrong in (-1, 1e300, True, "5€", ["5"]):
            status, refusal = await put("service", wrong)
            assert (status, "such as $5 or 2M tokens" in refusal["error"]) == (400, True), wrong
        assert (await put("slack:nobody", 5))[0] == 404
        await put("service", 2.5)
        _, found = await put("each", "2M tokens")
        limits = [(one["scope"], one["limit"], one["unit"]) for one in found["budgets"]]
        assert limits == [("service", 2.5, "dollars"), ("each", 2e6, "tokens")]
        assert (await put("each", None))[1]["budgets"][1]["limit"] is None
        assert len((await api.delete("/api/budgets/each"))["budgets"]) == 1
        assert [entry["detail"] for entry in (await api.get("/api/audit"))["entries"]] == [
            "each person: from off to off",
            "each person: from 2,000,000 tokens to off",
            "each person: from off to 2,000,000 tokens",
            "the service: from off to $2.50",
        ]
