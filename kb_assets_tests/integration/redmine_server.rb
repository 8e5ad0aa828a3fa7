# Serves the filled Redmine, and answers each line of Ruby on standard input with a line of JSON.
answers = $stdout.dup
answers.sync = true
$stdout.reopen($stderr)
require "./config/environment"
require "rack/handler/webrick"

ActiveJob::Base.queue_adapter = :inline
ActionMailer::Base.delivery_method = :file
ActionMailer::Base.file_settings = { location: ENV.fetch("MAIL_FOLDER") }
ActionMailer::Base.perform_deliveries = true
Attachment.storage_path = ENV.fetch("FILES")
Setting.rest_api_enabled = "1"
Setting.default_language = "pt-BR"
Setting.notified_events = %w[issue_added issue_updated]

# Plain top-level methods would reach every object, and break the API's views.
def self.user(login) = User.find_by!(login: login)
def self.project(identifier) = Project.find_by!(identifier: identifier)
def self.role(name) = Role.find_by!(name: name)

def self.person(login, first, last)
  User.new(firstname: first, lastname: last, mail: "#{login}@desk.example").tap { |u| u.login = login; u.save! }
end

def self.join(principal, identifier, name)
  Member.create!(project: project(identifier), principal: principal, roles: [role(name)])
end

def self.reply(id, text, private_notes, login = "obrito", **fields)
  issue = Issue.find(id)
  # Stamps are whole seconds in the API, and a test is quicker than that.
  sleep 0.05 while Time.now.to_i == issue.updated_on.to_i
  issue.init_journal(user(login), text).private_notes = private_notes
  issue.update!(fields)
end

def self.add(identifier, login, subject, description, solution)
  fields = { project: project(identifier), author: user(login), subject: subject, description: description }
  issue = Issue.create!(tracker: Tracker.first, **fields)
  if solution
    issue.reload.init_journal(user("obrito"), solution)
    issue.update!(status: IssueStatus.find_by!(name: "Fechada"))
  end
  issue.id
end

permissions = %i[view_issues view_private_notes add_issue_notes set_notes_private edit_own_issue_notes add_issues]
Role.create!(name: "Robô", permissions: permissions)
robot = person("kb", "Base", "Conhecimento")
%w[acme bravo grupo].each { |identifier| join robot, identifier, "Robô" }
join person("bquintela", "Belmiro", "Quintela"), "bravo", Role.givable.third.name
%w[bravo grupo].each { |identifier| join user("obrito"), identifier, Role.givable.second.name }
project("acme").update!(is_public: false)
user("admin").update!(must_change_passwd: false)

# SQLite takes one writer, so requests and orders take turns.
turn = Mutex.new
app = lambda do |env|
  turn.synchronize do
    status, headers, body = Rails.application.call(env)
    [status, headers, body.to_enum.to_a].tap { body.close }
  end
end
server = WEBrick::HTTPServer.new(
  BindAddress: "127.0.0.1", Port: 0, AccessLog: [],
  AcceptCallback: ->(socket) { socket.setsockopt(:TCP, :NODELAY, 1) }
)
server.mount "/", Rack::Handler::WEBrick, app
Setting.host_name = "127.0.0.1:#{server[:Port]}"
Thread.new { server.start }
# An orderly exit can wait for ever on the threads of WEBrick and Rails.
trap("TERM") { exit! }

$stdin.each_line do |line|
  value = turn.synchronize { Rails.application.executor.wrap { eval(JSON.parse(line)).as_json } }
  answers.puts({ value: value }.to_json)
rescue StandardError, SyntaxError => error
  answers.puts({ error: error.full_message(highlight: false)[0, 1000] }.to_json)
end
