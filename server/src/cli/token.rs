//! `token create`, `list` and `revoke`.

use std::io;

use axum::http::Method;
use cascadeboard_board::access::{MadeToken, NewToken, Role, Token};
use cascadeboard_model::{Keyword, Params, UnknownValue, quoted};
use cascadeboard_present::{
    table::{Cell, Table, TextFormat},
    words::moment,
};

use super::{CliResult, Client, flags::one_of, manage::print_as, say};
use crate::api::TokenList;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a token and print it; from the first one on, servers ask for them
    Create {
        /// Who or what will use it
        name: String,
        /// read may browse; write may also import, edit and note; admin may also delete, share and back up
        #[arg(long, value_parser = one_of::<Role>(), default_value = "read")]
        role: String,
    },
    /// List the tokens, without their secrets
    List {
        #[arg(long, value_parser = one_of::<TextFormat>(), default_value = "table")]
        format: String,
    },
    /// Make a token stop working, and sign its browsers out
    Revoke {
        /// The token's name or id
        token: String,
    },
}

impl Command {
    pub fn run(self, client: &Client) -> CliResult {
        match self {
            Self::Create { name, role } => {
                let token = NewToken { name, role: Role::parse("role", &role)? };
                let made: MadeToken = client.submit(Method::POST, "/tokens", &token)?;
                eprintln!("Made the {role} token {}. Keep it now: it cannot be shown again.", quoted(&made.token.name));
                say(made.secret)
            }
            Self::List { format } => {
                let list: TokenList = client.get("/tokens")?;
                let row = |token: &Token| {
                    let revoked = token.revoked.as_deref().map(moment).unwrap_or_default();
                    [token.name.as_str(), &token.id, token.role.key(), &moment(&token.created), &revoked]
                        .map(Cell::text)
                };
                let table = Table::default().columns(["Name", "Id", "Role", "Made", "Revoked"]);
                print_as(&format, &table.rows(list.tokens.iter().map(row)), &list)
            }
            Self::Revoke { token: key } => {
                let mut tokens = client.get::<TokenList>("/tokens")?.tokens;
                tokens.retain(|token| token.revoked.is_none());
                if let [first, second, ..] = tokens.iter().filter(|one| one.name == key).collect::<Vec<_>>()[..] {
                    let help = format!("give the id of one, such as {} or {}", first.id, second.id);
                    return Err(super::Failure::bad_input(format!("several tokens are named {}", quoted(&key)), help));
                }
                let found =
                    tokens.iter().find(|one| one.id == *key).or_else(|| tokens.iter().find(|one| one.name == key));
                let token =
                    found.ok_or_else(|| UnknownValue::new("token", &key, tokens.iter().map(|one| &one.name)))?;
                client.send(
                    Method::DELETE,
                    &format!("/tokens/{}", token.id),
                    &Params::default(),
                    None,
                    &mut io::sink(),
                )?;
                say(format!("Revoked the token {}.", quoted(&token.name)))
            }
        }
    }
}
