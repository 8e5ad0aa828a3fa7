/* A stand-in for Neon, which accepts the statement that sets a hashed password, and then fails the commit. */
#include "postgres.h"

#include "access/xact.h"
#include "commands/user.h"
#include "fmgr.h"

PG_MODULE_MAGIC;

static bool saw_a_hash = false;

static void
note(const char *user, const char *password, PasswordType type, Datum until, bool for_ever)
{
	saw_a_hash |= type != PASSWORD_TYPE_PLAINTEXT;
}

static void
at_the_end(XactEvent event, void *argument)
{
	bool		refuse = saw_a_hash && event == XACT_EVENT_PRE_COMMIT;

	saw_a_hash = false;
	if (refuse)
		elog(ERROR, "Received HTTP code 400 from control plane: "
			 "{\"error\":\"Neon only supports being given plaintext passwords\"}");
}

void
_PG_init(void)
{
	check_password_hook = note;
	RegisterXactCallback(at_the_end, NULL);
}
