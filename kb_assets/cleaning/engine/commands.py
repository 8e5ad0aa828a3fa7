"""Where programs take a password. `-p` is a port to one and a password to another, so the program decides."""

_ANY = r"(?=[ ]) [^\n]{0,200}? [ ]"
_SKIPPED = r"(?: [^,()\n]{1,200}+ ,[ ]? )"

# In a name, 9 is any digit. Each verbose pattern matches from the program's name up to the password.
PASSWORD_ARGUMENTS = {
    "mysql mysqldump mysqladmin mysqlcheck mariadb 9z 9za rar unrar winrar": rf"{_ANY} -h?p",
    "docker_login podman_login az_login oc_login registry_login sshpass mongo mongosh mongodump "
    "mongorestore mongoexport mongoimport psexec rdesktop ncftpput": rf"{_ANY} -p[ ]?",
    "sqlcmd osql isql bcp zip unzip mosquitto_pub mosquitto_sub ipmitool": rf"{_ANY} -P[ ]?",
    "isql gbak gfix gsec plink pscp putty": rf"{_ANY} -(?i:pas|pw)[ ]",
    "ldapsearch ldapadd ldapmodify ldapwhoami": rf"{_ANY} -w[ ]?",
    # Whatever the program, `-p` after a user is a password when it mixes letters and digits.
    "u": r"(?<=[ ]-u) [ ]\S{1,60}+ [ ]-p[ ] (?=[^\s:]{0,40}\d)(?=\S{0,40}[a-z]{2})",
    "redis_cli": rf"{_ANY} (?:-a|AUTH)[ ]",
    "snmpwalk snmpget": rf"{_ANY} -[cAX][ ]?",
    "openssl": rf"{_ANY} (?:pass:|-k[ ])",
    "schtasks xfreerdp signtool certutil": rf"{_ANY} (?i:/r?p[ :]|-p[ ])",
    "curl lftp smbclient rpcclient": rf"""{_ANY} (?:-[uU]|--user)[ =]?["']? [^\s:%,]{{1,80}}+[:%,]""",
    "sqlplus exp imp expdp impdp sqlldr rman_target": r"[ ](?:-\w[ ]|userid=)? \w{1,40}/",
    "conn connect thin": r"[ :]\w{1,40}/(?=\S{1,80}@)",
    "mysqli_connect mysqli pdo getconnection": rf"\( {_SKIPPED}{{2}} (?=['\"])",
    "networkcredential auth login": rf"=?\( {_SKIPPED} (?=['\"])",
    "net_user add_user change_password wpa_passphrase": r"[ ][\w.]{1,40}[ ](?![/*])",
    "htpasswd": r"[ ]-\w{0,4}b\w{0,4}[ ]\S{1,200}+[ ]\S{1,80}+[ ]",
    "net_use": r"(?:[ ](?:\w:|\*))? (?>(?:[ ](?:\\\\|/)\S{1,200}+)+) [ ](?![/*]|[a-zà-ú]{1,3}\b|para\b)",
    "identified_by": r"[ ](?=['\"]|\S{0,40}[\d;])",
    "with_password role_password encrypted_password": r"[ ](?=')",
    "server_community rocommunity rwcommunity masterauth psksecret isakmp_key tacacs_server_key": "[ ]",
    "echo": r"""[ ](?=\S{1,80}[ ]?\|[ ]?(?:sudo[ ]-S|chpasswd|.{0,60}-stdin))""",
    "convertto_securestring": r"[ ](?:-String[ ])?",
}
